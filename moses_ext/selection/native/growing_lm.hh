// An interpolated modified Kneser-Ney model that keeps counts in place of probabilities, so that
// it can be queried, given more text, and queried again. Its values are those of `lm train`.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "moses_ext/lm/native/discounts.hh"
#include "moses_ext/selection/native/big_vector.hh"
#include "moses_ext/selection/native/corpus.hh"

namespace selection {

class GrowingLm {
 public:
  // Word w is read as classes[w]. The class <unk> is counted like any other.
  // `expected_tokens` only sizes the table.
  GrowingLm(int order, std::vector<WordId> classes, size_t expected_tokens);

  void Add(const Corpus& text);

  // Each line's cross-entropy in bits per token. Unseen classes share in 1 / `vocabulary_size`.
  std::vector<double> CrossEntropies(const Corpus& text, double vocabulary_size,
                                     size_t threads) const;

  // Each token's probability. With `closed`, that is given that its class is not <unk>.
  std::vector<double> Probabilities(const Corpus& text, double vocabulary_size, bool closed) const;

 private:
  // An n-gram, identified by a 64-bit hash as in KenLM.
  struct alignas(32) Entry {
    uint64_t key = 0;
    uint32_t count = 0;                   // Adjusted.
    uint32_t total = 0;                   // The sum of its followers' counts.
    std::array<uint32_t, 3> followers{};  // How many have a count of 1, 2, and more.
  };
  using Keys = std::array<uint64_t, lmx::kMaxOrder + 1>;      // Of the n-grams that end at a token.
  using Path = std::array<const Entry*, lmx::kMaxOrder + 1>;  // Likewise; null after the longest.

  Keys Extend(const Keys& before, WordId word) const;
  void PrepareKeys(Line line, std::vector<Keys>& keys) const;
  size_t Home(uint64_t key) const { return __uint128_t{key} * table_.size() >> 64; }
  size_t Locate(uint64_t key) const;
  Entry& Insert(uint64_t key);
  void Reserve(size_t more);
  Path Start() const;
  double Predict(const Path& contexts, const Keys& keys, double uniform, Path& found) const;

  int order_;
  std::vector<WordId> classes_;
  BigVector<Entry> table_;
  size_t used_ = 0;
  Entry root_;
  std::array<lmx::CountsOfCounts, lmx::kMaxOrder + 1> counts_;
  std::array<lmx::Discounts, lmx::kMaxOrder + 1> discounts_;
};

}  // namespace selection
