#include "phrase_tables/native/table_tools.hh"

#include <numeric>

#include "moses_base/native/vocabulary.hh"

namespace tables {
namespace {

double RequireCount(const Entry& entry) {
  double count = entry.PairCount();
  if (count < 0) throw NoCounts(entry.number);
  return count;
}

void CheckWords(const Entry& entry, std::string_view phrase) {
  base::ForEachWord(phrase, [&](std::string_view word) {
    if (word.size() > 1 && word.front() == '[' && word.back() == ']') {
      entry.Fail(base::Quote(word) + " is a non-terminal to Moses; escape it as &#91; and &#93;");
    }
    if (word.find('|') != std::string_view::npos) {
      entry.Fail(base::Quote(word) + " has factors to Moses; escape the bar as &#124;");
    }
  });
}

}  // namespace

std::string FrequentPairs(std::string_view block, size_t first_line, double min_count) {
  std::string out;
  bool has_entries = false, has_counts = false;
  ForEachEntry(block, first_line, [&](std::string_view line, size_t number) {
    Entry entry(line, number);
    double count = entry.PairCount();
    has_entries = true;
    has_counts = has_counts || count >= 0;
    if (count < min_count || count <= 0 || entry[kTarget].empty()) return;
    if (entry.scores.size() < 2) entry.Fail("pivoting needs the scores of both directions");
    out.append(entry[kSource]).append("\t").append(entry[kTarget]);
    double inverse = entry.scores[0], direct = entry.TargetGivenSource();
    if (!(std::min(inverse, direct) >= 0 && std::max(inverse, direct) <= 1)) {
      entry.Fail("the phrase scores are not probabilities; name a table without logs");
    }
    for (double value : {count, inverse, direct}) {
      out.push_back('\t');
      base::AppendFloat(out, value, 12);
    }
    out.push_back('\n');
  });
  if (first_line == 1 && has_entries && !has_counts) throw NoCounts(first_line);
  return out;
}

void WordCounter::AddWords(std::string_view words) {
  base::ForEachWord(words, [&](std::string_view word) {
    base::WordId id = words_.Add(word);
    if (id == counts_.size()) counts_.push_back(0);
    ++counts_[id];
  });
}

void WordCounter::AddText(std::string_view block) {
  base::ForEachLine(block, [&](std::string_view line) { AddWords(line); });
}

void WordCounter::AddTargets(std::string_view block) {
  base::ForEachLine(block, [&](std::string_view line) { AddWords(TableLine(line)[kTarget]); });
}

CheckedBlock TableChecker::Check(std::string_view block, size_t first_line) {
  CheckedBlock checked;
  ForEachEntry(block, first_line, [&](std::string_view line, size_t number) {
    ++checked.entries;
    try {
      CheckEntry(Entry(line, number));
    } catch (const base::InputError& error) {
      checked.faults.emplace_back(number, error.what());
    }
  });
  return checked;
}

void TableChecker::CheckEntry(const Entry& entry) {
  key_.swap(last_key_);
  SortKey(entry, key_);
  if (key_ == last_key_) entry.Fail("the pair stands in the line before too; remove one");
  CheckWords(entry, entry[kSource]);
  CheckWords(entry, entry[kTarget]);
  if (entry.scores.size() != score_count_) {
    entry.Fail("the line has " + std::to_string(entry.scores.size()) + " scores and the table " +
               std::to_string(score_count_) + "; give every line the same number");
  }
  for (double score : entry.scores) {
    if ((score > 0 && score <= 1) || IsIndicator(score)) continue;
    std::string message = "the score ";
    base::AppendFloat(message, score);
    entry.Fail(message + " is not a probability; Moses takes its log, so map it into (0, 1]");
  }
  ForEachLink(entry[kAlignment], CountWords(entry[kSource]), CountWords(entry[kTarget]),
              entry.number, [](size_t, size_t) {});
  entry.PairCount();
}

std::string TablePruner::Add(std::string_view block, size_t first_line) {
  std::string out;
  ForEachEntry(block, first_line, [&](std::string_view line, size_t number) {
    Entry entry(line, number);
    if (score_ >= entry.scores.size()) {
      entry.Fail("there is no score " + std::to_string(score_ + 1) + " among the line's " +
                 std::to_string(entry.scores.size()) + "; name the one that ranks with --score");
    }
    if (entry[kSource] != source_) {
      out += Finish();
      source_ = entry[kSource];
    }
    if (entry.scores[score_] < min_score_) return;
    if (min_count_ > 0 && RequireCount(entry) < min_count_) return;
    waiting_.emplace_back(entry.scores[score_], line);
  });
  return out;
}

std::string TablePruner::Finish() {
  std::vector<size_t> kept(waiting_.size());
  std::iota(kept.begin(), kept.end(), 0);
  if (limit_ > 0 && kept.size() > limit_) {
    std::stable_sort(kept.begin(), kept.end(),
                     [&](size_t a, size_t b) { return waiting_[a].first > waiting_[b].first; });
    kept.resize(limit_);
    std::sort(kept.begin(), kept.end());
  }
  std::string out;
  for (size_t index : kept) out.append(waiting_[index].second).push_back('\n');
  waiting_.clear();
  return out;
}

}  // namespace tables
