// Finding phrases in text. Both classes take blocks read in "tokens" mode.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "moses_base/native/vocabulary.hh"

namespace tables {

// The phrases of a small text, to filter a large table by.
class TextPhrases {
 public:
  void Add(std::string_view block);
  // The lines of a table whose source phrase is in the text. A phrase of over ten words is kept if
  // each ten of them in a row are. Any number of threads may filter at once.
  std::string Filter(std::string_view block, size_t first_line) const;

 private:
  bool Holds(std::string_view phrase) const;

  base::Vocabulary phrases_;
};

// A small set of phrases, to look for in a large text.
class PhraseFinder {
 public:
  explicit PhraseFinder(const std::vector<std::string>& phrases);
  // The indices of the phrases that occur, each once. Any number of threads may look at once.
  std::vector<uint32_t> Find(std::string_view block) const;

 private:
  base::Vocabulary known_;  // The phrases, which must be distinct, and then their prefixes.
  size_t count_;
};

}  // namespace tables
