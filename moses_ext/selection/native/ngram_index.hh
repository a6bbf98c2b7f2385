// Numbers for the n-grams of a text, so that anything about them can be kept in plain arrays.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "moses_ext/selection/native/big_vector.hh"
#include "moses_ext/selection/native/corpus.hh"

namespace selection {

using NgramId = uint32_t;
constexpr NgramId kNoNgram = ~NgramId{0};

// Numbers the n-grams of one order, each known by its HashLine.
class Numbering {
 public:
  explicit Numbering(size_t most = 0) : slots_(most + most / 3 + 1) {}

  void Prefetch(uint64_t key) const { __builtin_prefetch(&slots_[Home(key)]); }
  NgramId Find(uint64_t key) const { return slots_[Locate(key)].id; }
  NgramId Add(uint64_t key) {
    Slot& slot = slots_[Locate(key)];
    if (slot.id == kNoNgram) slot = {key, size_++};
    return slot.id;
  }

 private:
  struct __attribute__((packed)) Slot {
    uint64_t key = 0;
    NgramId id = kNoNgram;
  };

  size_t Home(uint64_t key) const { return __uint128_t{key} * slots_.size() >> 64; }
  size_t Locate(uint64_t key) const {
    size_t at = Home(key);
    while (slots_[at].id != kNoNgram && slots_[at].key != key) {
      at = at + 1 < slots_.size() ? at + 1 : 0;
    }
    return at;
  }

  BigVector<Slot> slots_;
  NgramId size_ = 0;
};

// Each order has its own ids, in order of first appearance. A unigram's id is its word's.
// Arrays by order start at 1.
class NgramIndex {
 public:
  static constexpr int kOrder = 4;

  NgramIndex(const Corpus& text, size_t words, bool searchable, size_t threads);

  // For an order of 2 or more. Finds nothing unless `searchable`, which takes more memory.
  NgramId Find(int order, uint64_t key) const { return numberings_[order].Find(key); }

  size_t size(int order) const { return order == 1 ? words_ : prefixes_[order].size(); }

  // For each token, the n-gram that ends there, or kNoNgram if it would start before <s>.
  const BigVector<NgramId>& ending(int order) const { return ending_[order]; }

  // For each n-gram of order 2 or more, itself without its last word, and without its first.
  const BigVector<NgramId>& prefixes(int order) const { return prefixes_[order]; }
  const BigVector<NgramId>& suffixes(int order) const { return suffixes_[order]; }

  // For each n-gram, the sum of `weights` over its occurrences in the lines from `first_line`.
  // `weights` has one value for each of those lines. <s> occurs once in a line.
  std::vector<float> Count(int order, size_t first_line, const float* weights, size_t lines) const;

  const std::vector<int64_t>& starts() const { return starts_; }

 private:
  size_t words_;
  std::vector<int64_t> starts_;
  std::array<BigVector<NgramId>, kOrder + 1> ending_, prefixes_, suffixes_;
  std::vector<Numbering> numberings_ = std::vector<Numbering>(kOrder + 1);
};

}  // namespace selection
