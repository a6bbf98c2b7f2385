#include "phrase_tables/native/merge.hh"

#include <cmath>
#include <limits>
#include <numeric>

#include "moses_base/native/threads.hh"

namespace tables {
namespace {

// Moses's reordering models have 2, 3 or 4 orientations, in one direction or in both.
bool AreOrientations(const std::vector<double>& scores) {
  constexpr double kRounding = 0.02;
  auto sum_to_one = [](auto begin, auto end) {
    return end - begin >= 2 && end - begin <= 4 &&
           std::abs(std::accumulate(begin, end, 0.0) - 1) <= kRounding;
  };
  auto begin = scores.begin(), middle = begin + scores.size() / 2, end = scores.end();
  return sum_to_one(begin, end) ||
         (scores.size() % 2 == 0 && sum_to_one(begin, middle) && sum_to_one(middle, end));
}

}  // namespace

void OrderWatch::Add(std::string_view block, size_t first_line) {
  ForEachEntry(block, first_line, [&](std::string_view line, size_t number) {
    Entry entry(line, number);
    key_.swap(last_key_);
    SortKey(entry, key_);
    sorted = sorted && last_key_ <= key_;
    if (score_count == 0) score_count = entry.scores.size();
    if (entry.scores.size() != score_count) {
      entry.Fail("the line has " + std::to_string(entry.scores.size()) + " scores and the first " +
                 std::to_string(score_count) + "; `moses-ext table check` lists all such lines");
    }
    all_are_orientations_ &= entry[kAlignment].empty() && AreOrientations(entry.scores);
    for (size_t column = 0; column < score_count; ++column) {
      double score = entry.scores[column];
      has_uneven_scores_ |= score != entry.scores[0];
      if (IsIndicator(score)) indicators.insert(column);
      if (!probabilities_ || IsIndicator(score) || (score >= 0 && score <= 1)) continue;
      std::string message = "the score ";
      base::AppendFloat(message, score);
      entry.Fail(message + " is not a probability; remove that column, or map it into (0, 1]");
    }
  });
}

std::string SortTable(std::string_view text) {
  std::vector<std::pair<std::string, std::string_view>> lines;
  ForEachEntry(text, 1, [&](std::string_view line, size_t) {
    base::PollInterrupt();
    SortKey(TableLine(line), lines.emplace_back("", line).first);
  });
  size_t comparisons = 0;
  std::stable_sort(lines.begin(), lines.end(), [&](const auto& a, const auto& b) {
    if (++comparisons % 65536 == 0) base::PollInterrupt();
    return a.first < b.first;
  });
  std::string out;
  out.reserve(text.size());
  for (const auto& [key, line] : lines) out.append(line).push_back('\n');
  return out;
}

TableMerger::TableMerger(MergeOptions options)
    : options_(std::move(options)), inputs_(options_.weights.size()) {}

std::optional<size_t> TableMerger::Hungry() const {
  for (size_t table = 0; table < inputs_.size(); ++table) {
    if (inputs_[table].lines.empty() && !inputs_[table].ended) return table;
  }
  return std::nullopt;
}

std::string TableMerger::Feed(size_t table, std::string_view block) {
  Input& input = inputs_.at(table);
  input.ended = block.empty();
  ForEachEntry(block, 1, [&](std::string_view text, size_t number) {
    Entry entry(text, number);
    Line line;
    SortKey(entry, line.key);
    if (line.key == input.last_key) {
      ++repeats_;
      return;
    }
    input.last_key = line.key;
    for (size_t field = kAlignment; field < entry.size; ++field) {
      line.rest.append(entry.fields[field].empty() ? " |||" : " ||| ").append(entry.fields[field]);
    }
    line.scores = std::move(entry.scores);
    input.lines.push_back(std::move(line));
  });
  std::string out;
  while (!Hungry() && MergeNext(out)) continue;
  return out;
}

bool TableMerger::MergeNext(std::string& out) {
  std::optional<size_t> first;
  for (size_t table = 0; table < inputs_.size(); ++table) {
    if (inputs_[table].lines.empty()) continue;
    if (!first || inputs_[table].lines[0].key < inputs_[*first].lines[0].key) first = table;
  }
  if (!first) return false;
  Line line = std::move(inputs_[*first].lines[0]);
  inputs_[*first].lines.pop_front();

  own_scores_ = line.scores;
  double present = options_.weights[*first];
  if (!options_.fill_up) {
    for (double& score : line.scores) score *= present;
  }
  for (size_t table = *first + 1; table < inputs_.size(); ++table) {
    std::deque<Line>& lines = inputs_[table].lines;
    if (lines.empty() || lines[0].key != line.key) continue;
    present += options_.weights[table];
    for (size_t i = 0; i < line.scores.size() && !options_.fill_up; ++i) {
      line.scores[i] += options_.weights[table] * lines[0].scores.at(i);
    }
    lines.pop_front();
  }
  if (options_.skip_missing) {
    for (double& score : line.scores) score /= present;
  }
  for (double& score : line.scores) score = std::min(score, 1.0);
  for (size_t column : options_.indicators) line.scores.at(column) = own_scores_.at(column);
  for (size_t table = 1; table < inputs_.size() && options_.provenance; ++table) {
    line.scores.push_back(table == *first ? std::exp(-1.0) : 1.0);
  }

  out.append(line.key);
  for (double score : line.scores) {
    // Moses floors the log of a score at -100, so this stands for 0.
    printer_.Append(out, score > 0 ? score : std::exp(-100.0));
  }
  out.append(line.rest).push_back('\n');
  return true;
}

}  // namespace tables
