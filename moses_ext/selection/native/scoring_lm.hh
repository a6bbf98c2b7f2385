// A small model in backoff form, laid out for scoring a large pool.
#pragma once

#include <cstdint>
#include <vector>

#include "moses_ext/selection/native/big_vector.hh"
#include "moses_ext/selection/native/corpus.hh"

namespace selection {

class ScoringLm {
 public:
  // The model that a GrowingLm with these arguments has after adding `text`.
  // Unseen classes share in 1 / `vocabulary_size`.
  ScoringLm(int order, const std::vector<WordId>& classes, const Corpus& text,
            double vocabulary_size);

  // Each line's cross-entropy in bits per token.
  std::vector<double> CrossEntropies(const Corpus& text, size_t threads) const;

 private:
  struct Entry {
    uint64_t key = 0;
    float bits = 0, backoff_bits = 0;
  };
  struct Token {
    WordId word;
    // Of the longest n-gram found so far that ends here. `bits` includes backing off to it.
    uint32_t order;
    uint64_t key;
    float bits, backoff_bits;
  };
  struct alignas(64) Scratch {
    std::vector<Token> tokens;
    std::vector<uint32_t> found;
    std::vector<uint64_t> keys;
  };

  size_t Home(uint64_t key) const { return __uint128_t{key} * table_.size() >> 64; }
  size_t Locate(uint64_t key) const;
  double CrossEntropy(Line line, Scratch& scratch) const;

  int order_;
  std::vector<WordId> classes_;
  std::vector<Entry> unigrams_;  // By class.
  BigVector<Entry> table_;
};

}  // namespace selection
