// A Kneser-Ney model of the lines chosen so far, which can tell what another line would gain.
//
// The target is unseen text of the domain, given as the expected count of each n-gram. Think of
// that count as flowing down the model: from a token's longest n-gram to ever shorter ones, each
// of which absorbs the share of the probability that its own count provides. With those flows the
// change in the target's log likelihood is a sum of local terms, one for each count that changes.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "moses_ext/lm/native/discounts.hh"
#include "moses_ext/selection/native/ngram_index.hh"

namespace selection {

template <class T>
using ByOrder = std::array<T, NgramIndex::kOrder + 1>;

class GainModel {
 public:
  // `expected[n]` has a count per token for each n-gram of the index. Both must outlive the model.
  GainModel(const NgramIndex& index, const ByOrder<const float*>& expected);

  // The target's gain in log likelihood if the line were added. Safe on many threads at once.
  float Gain(size_t line) const;

  // Updates the flows through the line's own n-grams. Other flows drift until the next Refresh.
  void Add(size_t line);

  // Estimates the discounts and all flows anew. Takes time in proportion to the lines added.
  void Refresh();

 private:
  static constexpr int kOrder = NgramIndex::kOrder;

  struct alignas(32) Node {
    // As an n-gram.
    float count = 0;     // Adjusted.
    float flow = 0;      // What longer n-grams leave of its expected count.
    float absorbed = 0;  // The part of that which stops here.
    float probability = 0;
    // As a context: sums over the words that may follow it.
    float total = 0, discounted = 0, total_flow = 0, total_absorbed = 0;
  };

  // The longest n-gram ending at a token that its line has had before, and how often.
  struct Repeat {
    uint8_t order = 0, times = 0;
  };

  void Predict(Node& ngram, const Node& context, int order, float lower) const;
  void Absorb(Node& ngram, Node& context, int order) const;

  const NgramIndex& index_;
  ByOrder<const float*> expected_;
  float uniform_;
  ByOrder<BigVector<Node>> nodes_;  // Order 0 is the empty context.
  ByOrder<std::vector<NgramId>> seen_;
  ByOrder<lmx::Discounts> discounts_;
  ByOrder<float> log_first_discount_;
  std::vector<Repeat> repeats_;  // By token.
};

}  // namespace selection
