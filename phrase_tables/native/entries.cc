#include "phrase_tables/native/entries.hh"

#include <algorithm>

#include "moses_base/native/hash.hh"
#include "phrase_tables/native/score_printer.hh"
#include "phrase_tables/native/table_line.hh"

namespace tables {
namespace {

int32_t WordCount(std::string_view phrase) {
  return phrase.empty() ? 0 : 1 + std::count(phrase.begin(), phrase.end(), ' ');
}

void AppendInvertedLinks(std::string_view links, std::string& out) {
  base::ForEachWord(links, [&](std::string_view link) {
    std::string_view source = base::TakeUntil(link, '-');
    out.append(" ").append(link).append("-").append(source);
  });
}

// Calls visit(line, the number of lines passed over before it).
template <class Visit>
void ForEachRow(std::string_view block, const int64_t* rows, size_t row_count, Visit&& visit) {
  const int64_t* const end = rows + row_count;
  for (int64_t row = 0, passed = 0; rows != end && !block.empty(); ++passed) {
    const std::string_view text = base::TakeUntil(block, '\n');
    if (text.empty() || *rows != row++) continue;
    visit(text, passed);
    passed = -1;
    ++rows;
  }
}

}  // namespace

Columns ParseEntries(std::string_view block, size_t first_line, size_t score_count,
                     bool with_scores) {
  Columns columns;
  std::vector<double> numbers;
  size_t next_line = first_line;
  base::ForEachLine(block, [&](std::string_view text) {
    const size_t number = next_line++;
    if (text.empty()) return;
    const TableLine line(text);
    numbers.clear();
    if (with_scores) ParseNumbers(line[kScores], number, numbers);
    const size_t found = with_scores ? numbers.size() : WordCount(line[kScores]);
    if (found != score_count) {
      throw base::InputError("the line has " + std::to_string(found) + " scores, not " +
                                 std::to_string(score_count) +
                                 "; `moses-ext table check` lists all such lines",
                             number);
    }
    columns.scores.insert(columns.scores.end(), numbers.begin(), numbers.end());
    numbers.clear();
    ParseNumbers(line[kCounts], number, numbers);
    if (numbers.size() != kCountsPerEntry) numbers.assign(kCountsPerEntry, 0);
    columns.counts.insert(columns.counts.end(), numbers.begin(), numbers.end());
    columns.source.push_back(base::HashBytes(line[kSource]));
    columns.target.push_back(base::HashBytes(line[kTarget]));
    columns.source_length.push_back(WordCount(line[kSource]));
    columns.target_length.push_back(WordCount(line[kTarget]));
  });
  return columns;
}

std::string SelectEntries(std::string_view block, const int64_t* rows, size_t row_count,
                          bool keep_numbers) {
  std::string out;
  out.reserve(block.size());
  ForEachRow(block, rows, row_count, [&](std::string_view text, size_t passed) {
    out.append(keep_numbers ? passed : 0, '\n').append(text).push_back('\n');
  });
  return out;
}

std::string RewriteEntries(std::string_view block, const int64_t* rows, size_t row_count,
                           const float* scores, size_t width, bool invert) {
  std::string out;
  ScorePrinter printer;
  ForEachRow(block, rows, row_count, [&](std::string_view text, size_t) {
    const TableLine line(text);
    out.append(line[invert ? kTarget : kSource]).append(" ||| ");
    out.append(line[invert ? kSource : kTarget]).append(" |||");
    for (size_t i = 0; i < width; ++i) printer.Append(out, *scores++);
    if (invert) {
      AppendInvertedLinks(line[kAlignment], out.append(" |||"));
    } else {
      for (size_t field = kAlignment; field < line.size; ++field) {
        out.append(line.fields[field].empty() ? " |||" : " ||| ").append(line.fields[field]);
      }
    }
    out.push_back('\n');
  });
  return out;
}

std::vector<uint64_t> PhraseHashes(std::string_view block, size_t max_length) {
  std::vector<uint64_t> hashes;
  base::ForEachLine(block, [&](std::string_view line) {
    const std::vector<std::string_view> words = base::SplitWords(line);
    for (size_t first = 0; first < words.size(); ++first) {
      for (size_t last = first; last < std::min(words.size(), first + max_length); ++last) {
        const size_t bytes = words[last].data() + words[last].size() - words[first].data();
        hashes.push_back(base::HashBytes({words[first].data(), bytes}));
      }
    }
  });
  return hashes;
}

std::vector<int64_t> FindKeys(const uint64_t* keys, size_t size, const uint64_t* wanted,
                              size_t count) {
  constexpr size_t kGuesses = 3, kBatch = 64;
  std::vector<int64_t> places(count, size ? 0 : -1);
  if (size == 0) return places;
  const double density = size / (keys[size - 1] - keys[0] + 1.0), last = size - 1;
  for (size_t begin = 0; begin < count; begin += kBatch) {
    const size_t end = std::min(count, begin + kBatch);
    // Each guess corrects the last. A batch makes them side by side, and so waits for memory once.
    for (size_t guess = 0; guess < kGuesses; ++guess) {
      for (size_t i = begin; i < end; ++i) {
        const double distance =
            static_cast<double>(wanted[i]) - static_cast<double>(keys[places[i]]);
        places[i] = std::clamp(places[i] + distance * density, 0.0, last);
        __builtin_prefetch(keys + places[i]);
      }
    }
    for (size_t i = begin; i < end; ++i) {
      size_t low = places[i], high = low;
      for (size_t step = 4; low > 0 && keys[low] > wanted[i]; step *= 2) low -= std::min(low, step);
      for (size_t step = 4; high < size && keys[high] < wanted[i]; step *= 2)
        high = std::min(size, high + step);
      const size_t place = std::lower_bound(keys + low, keys + high, wanted[i]) - keys;
      places[i] = place < size && keys[place] == wanted[i] ? static_cast<int64_t>(place) : -1;
    }
  }
  return places;
}

}  // namespace tables
