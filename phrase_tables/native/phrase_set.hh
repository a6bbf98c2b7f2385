// Finding and counting phrases in text. All classes take blocks read in "tokens" mode.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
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
  // Three numbers for each occurrence: the phrase's index, and hashes of the words beside it.
  std::vector<uint32_t> Contexts(std::string_view block) const;

 private:
  base::Vocabulary known_;  // The phrases, which must be distinct, and then their prefixes.
  size_t count_;
};

// The frequent phrases of a text of any size.
class PhraseCounter {
 public:
  // Counts phrases of up to `max_length` of these `words`. Counts are exact until `capacity`
  // phrases are held. From then on the rarest are forgotten, and counts are lower bounds.
  PhraseCounter(const std::vector<std::string>& words, size_t max_length, size_t capacity);
  void Add(std::string_view block);
  // Up to `limit` single words, or else longer phrases, with their counts: the most frequent first,
  // and then by their bytes.
  std::vector<std::pair<std::string, uint64_t>> Top(bool words, size_t limit,
                                                    uint64_t min_count) const;

 private:
  void Forget();

  base::Vocabulary words_, phrases_;
  std::vector<uint64_t> counts_;
  size_t max_length_, capacity_;
  bool exact_ = true;
};

}  // namespace tables
