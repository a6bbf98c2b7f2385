// The interface of all binarised tables. Each gives its entries as the lines of a text table.
#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "moses_base/native/numbers.hh"
#include "phrase_tables/binary/native/bytes.hh"

namespace binary {

// No real table comes near these limits. They keep a damaged one from using up time and memory.
constexpr size_t kLongestPhrase = 1000, kMostScores = 1000;

// Threads may share a table.
class Table {
 public:
  virtual ~Table() = default;

  // Appends the lines of each key. A key is a source phrase, except in a compact reordering table,
  // where it is all that stands before the scores of a line.
  virtual void Find(const std::vector<std::string_view>& keys, std::string& lines) const = 0;
  // A table that stores its source phrases lists its entries in this many parts. Others have none.
  virtual size_t parts() const { return 0; }
  virtual void List(size_t /*part*/, std::string& /*lines*/) const {}
  // Appends a line for each target word of a phrase table, and perhaps for other words.
  virtual void ListWords(std::string& /*lines*/) const {}
  virtual size_t longest_phrase() const { return kLongestPhrase; }
};

using TablePointer = std::unique_ptr<Table>;

TablePointer OpenCompactPhrases(const std::string& file);
TablePointer OpenCompactReordering(const std::string& file);
// A target word has `factors` factors. With `reordering`, the lines have the reordering scores that
// the table holds for Moses2, in place of its own.
TablePointer OpenProbing(const std::string& folder, size_t factors, bool reordering);
// As in Moses, only the first `limit` translations of a phrase are read, or all if it is 0.
TablePointer OpenOnDisk(const std::string& folder, size_t limit);
// The names of the files start with `stem`, which ends in ".binphr" or ".binlexr".
TablePointer OpenTreePhrases(const std::string& stem, bool has_links);
TablePointer OpenTreeReordering(const std::string& stem, bool has_targets);

inline void AppendWord(std::string& phrase, std::string_view word) {
  Require(word.find('\n') == std::string_view::npos);
  phrase.append(phrase.empty() ? "" : " ").append(word);
}

// Appends a space and a probability. Seven digits are about all that a float has.
inline void AppendScore(std::string& line, float stored, bool is_log) {
  double score = is_log ? std::exp(double{stored}) : stored;
  Require(std::isfinite(score));
  base::AppendFloat(line.append(" "), score, 7);
}

inline void AppendLink(std::string& line, uint64_t source, uint64_t target) {
  Require(source < kLongestPhrase && target < kLongestPhrase);
  base::AppendInteger(line.append(" "), source);
  base::AppendInteger(line.append("-"), target);
}

// Counts the steps of a walk through a file. Damaged offsets could make that walk endless.
class Steps {
 public:
  explicit Steps(size_t most) : left_(most) {}
  void Take() { Require(left_-- > 0); }

 private:
  size_t left_;
};

}  // namespace binary
