// Interpolated modified Kneser-Ney estimation, with the values of lmplz (Heafield et al. 2013).
//
// The caller holds the sorted rows (see rows.hh) in chunks of whole pivots, and passes over them:
//   1. Count each chunk, then call Discount.
//   2. StoreBackoffs for each chunk.
//   3. For each order from 2: Probabilities, AttachBackoffs and Format for each chunk.
// AttachBackoffs must see the chunks in order. The other calls of a pass may run in parallel.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "moses_ext/lm/native/arpa_text.hh"
#include "moses_ext/lm/native/context_walk.hh"
#include "moses_ext/lm/native/discounts.hh"

namespace lmx {

// The n-grams of one order in one chunk.
struct Entries {
  static constexpr float kPruned = -1;
  struct Entry {
    uint32_t row;
    WordId word;
    float probability, backoff;  // A pruned n-gram has the probability kPruned.
  };
  int order;
  std::vector<Entry> list;
};

class Estimator {
 public:
  // `frequencies` are the words' counts in the text. `words` must outlive the estimator.
  // An n-gram is left out if it occurs at most prune[n - 1] times. The limits must start at 0 and
  // never fall; the last one also holds for longer n-grams.
  Estimator(const base::Vocabulary& words, const int64_t* frequencies, int order,
            const std::vector<uint64_t>& prune);

  void Count(const Rows& rows);
  void Discount(uint64_t vocab_pad);
  void StoreBackoffs(const Rows& rows);
  Entries Probabilities(const Rows& rows, int order);
  void AttachBackoffs(Entries& entries);
  ArpaText Format(const Rows& rows, const Entries& entries, size_t from, size_t to) const;
  ArpaText FormatUnigrams(WordId from, WordId to) const;

  int64_t size(int order) const { return counts_.at(order).Total() - pruned_.at(order); }
  const Discounts& discounts(int order) const { return discounts_.at(order); }

 private:
  template <class T>
  using ByOrder = std::array<T, kMaxOrder + 1>;

  struct Scratch {
    ContextWalk walk;
    ByOrder<std::vector<float>> probabilities;  // By word, after the context being visited.
  };
  std::unique_ptr<Scratch> Borrow();
  void Return(std::unique_ptr<Scratch> scratch);
  void CountLastNgramsAsLmplz();

  const base::Vocabulary& words_;
  int order_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Scratch>> idle_;

  ByOrder<CountsOfCounts> counts_;
  ByOrder<uint64_t> prune_limits_{};
  ByOrder<int64_t> pruned_{};
  ByOrder<Discounts> discounts_;
  std::vector<uint64_t> unigram_counts_;
  std::vector<float> unigrams_;
  std::vector<ByOrder<uint32_t>> last_word_rows_;

  // Backoffs stand in the order of their contexts, so by last word first. The n-grams that end in
  // one word are also written in that order, and a cursor for each word joins the two.
  ByOrder<std::vector<float>> backoffs_;
  ByOrder<std::vector<uint64_t>> cursors_;
};

}  // namespace lmx
