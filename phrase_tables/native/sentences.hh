// One side of a parallel corpus, held in memory as word ids.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <vector>

#include "moses_base/native/text.hh"
#include "moses_base/native/vocabulary.hh"

namespace tables {

using base::WordId;

template <class T>
struct Span {
  const T* data;
  size_t size;

  const T* begin() const { return data; }
  const T* end() const { return data + size; }
  const T& operator[](size_t index) const { return data[index]; }
  Span Slice(size_t start, size_t length) const { return {data + start, length}; }
  // For use as a key of a base::Vocabulary.
  std::string_view Bytes() const { return {reinterpret_cast<const char*>(data), size * sizeof(T)}; }
};

using Words = Span<WordId>;

class Sentences {
 public:
  // Takes a block read in "tokens" mode.
  void Add(std::string_view block) {
    base::ForEachLine(block, [&](std::string_view line) {
      base::ForEachWord(line, [&](std::string_view word) { words_.push_back(names_.Add(word)); });
      ends_.push_back(words_.size());
    });
  }

  // Adds `extra` to the vocabulary and renumbers it, so that ids compare as the words' bytes do.
  void SortVocabulary(std::initializer_list<std::string_view> extra) {
    for (std::string_view word : extra) names_.Add(word);
    std::vector<WordId> order(names_.size()), rank(names_.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](WordId a, WordId b) { return names_[a] < names_[b]; });
    base::Vocabulary sorted;
    for (WordId id : order) rank[id] = sorted.Add(names_[id]);
    names_ = std::move(sorted);
    for (WordId& word : words_) word = rank[word];
  }

  // Keeps only `count` sentences if all later ones are empty, and returns whether any were dropped.
  bool DropEmptyAfter(size_t count) {
    bool has_empty_end = count < size() && ends_[count] == words_.size();
    if (has_empty_end) ends_.resize(count + 1);
    return has_empty_end;
  }

  Words operator[](size_t sentence) const {
    return {words_.data() + ends_[sentence], ends_[sentence + 1] - ends_[sentence]};
  }
  void PrefetchBounds(size_t sentence) const { __builtin_prefetch(&ends_[sentence]); }
  size_t size() const { return ends_.size() - 1; }
  size_t word_count() const { return words_.size(); }
  // The number of words before this sentence.
  size_t Offset(size_t sentence) const { return ends_[sentence]; }
  const base::Vocabulary& vocabulary() const { return names_; }

 private:
  base::Vocabulary names_;
  std::vector<WordId> words_;
  std::vector<size_t> ends_{0};
};

}  // namespace tables
