// What the table tools share: the checked parts of a line, and the order of lines.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "phrase_tables/native/table_line.hh"

namespace tables {

inline size_t CountWords(std::string_view phrase) {
  return phrase.empty() ? 0 : std::count(phrase.begin(), phrase.end(), ' ') + 1;
}

// Calls visit(line, number) for the lines of a block that are not empty.
template <class Visit>
void ForEachEntry(std::string_view block, size_t first_line, Visit&& visit) {
  base::ForEachLine(block, [&](std::string_view line) {
    if (!line.empty()) visit(line, first_line);
    ++first_line;
  });
}

// The source phrase, without looking at the rest of the line.
inline std::string_view SourceOf(std::string_view line, size_t number) {
  size_t end = line.find("|||");
  if (end == std::string_view::npos) {
    throw base::InputError(
        base::Quote(line) + " is not an entry; write source ||| target ||| scores", number);
  }
  std::string_view source = line.substr(0, end > 0 && line[end - 1] == ' ' ? end - 1 : end);
  std::string_view last = source.substr(source.rfind(' ') + 1);
  if (last.size() > 2 && last.front() == '[' && last.back() == ']') {
    throw base::InputError(base::Quote(last) +
                               " is a non-terminal to Moses; only phrase-based tables are "
                               "supported, with brackets escaped as &#91; and &#93;",
                           number);
  }
  return source;
}

// Moses takes the log of every score, so e stands for a 1. Tables made before 2013 have it as a
// phrase penalty, and count bins and domain indicators use it too.
inline bool IsIndicator(double score) { return score >= 2.718 && score <= 2.7183; }

// A line with a source phrase and some scores. The target phrase may be empty.
struct Entry : TableLine {
  std::vector<double> scores;
  size_t number;

  Entry(std::string_view line, size_t number) : TableLine(line), number(number) {
    if (SourceOf(line, number).empty()) Fail("the source phrase is empty; remove the line");
    scores.reserve(8);
    ParseNumbers(fields[kScores], number, scores);
    if (scores.empty()) Fail("the line has no scores; write source ||| target ||| scores");
  }

  [[noreturn]] void Fail(const std::string& message) const {
    throw base::InputError(message, number);
  }

  // A table without lexical weights has just the two probabilities.
  double TargetGivenSource() const { return scores.at(scores.size() < 4 ? 1 : 2); }

  // How often the pair was seen, which is the third count. Old tables have only the counts of the
  // two phrases, from which it follows. The result is negative if the line does not say.
  double PairCount() const {
    std::vector<double> counts;
    counts.reserve(3);
    ParseNumbers(fields[kCounts], number, counts);
    if (counts.size() == 2 && scores.size() >= 2) {
      return std::max(1.0, std::round(counts[1] * TargetGivenSource()));
    }
    return counts.size() < 3 ? -1 : counts[2];
  }
};

// "source ||| target |||", by whose bytes Moses orders its tables.
inline void SortKey(const TableLine& line, std::string& key) {
  key.assign(line[kSource]).append(" ||| ").append(line[kTarget]).append(" |||");
}

}  // namespace tables
