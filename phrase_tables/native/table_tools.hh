// Checking, pruning and reading the counts of text tables, in blocks read in "fields" mode.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "moses_base/native/vocabulary.hh"
#include "phrase_tables/native/entry.hh"

namespace tables {

// Reaches Python as phrase_tables.table.UnusableTable.
struct NoCounts : std::exception {
  explicit NoCounts(size_t line) : line(line) {}
  size_t line;
};

// For the pairs seen at least `min_count` times, lines of five tab-separated fields: source,
// target, count, p(source|target) and p(target|source). An entry without counts, such as a guess
// of `adapt`, is passed over, unless the table's first block has no other.
std::string FrequentPairs(std::string_view block, size_t first_line, double min_count);

// Counts the words of a text, or those of a table's target phrases.
class WordCounter {
 public:
  void AddText(std::string_view block);
  void AddTargets(std::string_view block);

  const base::Vocabulary& words() const { return words_; }
  size_t count(base::WordId word) const { return counts_[word]; }

 private:
  void AddWords(std::string_view words);

  base::Vocabulary words_;
  std::vector<size_t> counts_;
};

struct CheckedBlock {
  size_t entries = 0;
  std::vector<std::pair<size_t, std::string>> faults;  // Line and message.
};

class TableChecker {
 public:
  // Every line must have `score_count` scores.
  explicit TableChecker(size_t score_count) : score_count_(score_count) {}
  CheckedBlock Check(std::string_view block, size_t first_line);

 private:
  void CheckEntry(const Entry& entry);

  size_t score_count_;
  std::string key_, last_key_;
};

// Keeps the best translations of each source phrase. A phrase's lines must stand together.
class TablePruner {
 public:
  // `score` is the index of the score that ranks; a `limit` of 0 keeps any number.
  TablePruner(size_t score, size_t limit, double min_score, double min_count)
      : score_(score), limit_(limit), min_score_(min_score), min_count_(min_count) {}
  // These return the lines that are settled, in their old order.
  std::string Add(std::string_view block, size_t first_line);
  std::string Finish();

 private:
  size_t score_, limit_;
  double min_score_, min_count_;
  std::string source_;
  std::vector<std::pair<double, std::string>> waiting_;
};

}  // namespace tables
