// An interpolated modified Kneser-Ney model that keeps counts in place of probabilities, so that
// it can be queried, given more text, and queried again. Its values are those of `lm train`.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "moses_ext/lm/native/discounts.hh"
#include "moses_ext/selection/native/big_vector.hh"
#include "moses_ext/selection/native/corpus.hh"

namespace selection {

// An n-gram's key from that of its context, which is 0 for a unigram. Never 0 itself.
inline uint64_t NgramKey(uint64_t context, WordId word) {
  return base::HashCombine(context, word) | 1;
}

class GrowingLm {
 public:
  struct Ngram {
    int order;
    uint64_t key;
    WordId word;  // The class of its last word.
    float probability, backoff;
  };

  // Word w is read as classes[w]. The class <unk> is counted like any other.
  // `expected_tokens` only sizes the table.
  GrowingLm(int order, std::vector<WordId> classes, size_t expected_tokens);

  void Add(const Corpus& text);

  // Each token's probability. With `closed`, that is given that its class is not <unk>.
  // Unseen classes share in 1 / `vocabulary_size`.
  std::vector<double> Probabilities(const Corpus& text, double vocabulary_size, bool closed) const;

  // Visits each n-gram of `text`, which has been added, at least once.
  void ForEachNgram(const Corpus& text, double vocabulary_size,
                    const std::function<void(const Ngram&)>& visit) const;

  double UniformWeight() const { return Backoff(root_, 1); }
  size_t size() const { return used_; }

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
  double Backoff(const Entry& context, int order) const;
  double Interpolate(const Entry& context, uint32_t count, int order, double lower) const;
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
