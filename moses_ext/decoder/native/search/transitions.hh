// The scores of a group of stateful features within one sentence. Many hypotheses have the same
// state, so each joint state gets a number, and each pair of state and option is scored once.
#pragma once

#include <vector>

#include "moses_base/native/flat_map.hh"
#include "moses_ext/decoder/native/features/feature_group.hh"
#include "moses_ext/decoder/native/features/gaps.hh"
#include "moses_ext/decoder/native/options/sentence.hh"

namespace decoder {

class Transitions {
 public:
  static constexpr uint32_t kStart = 0;

  struct Transition {
    float score;  // Weighted.
    uint32_t state;
  };

  // `by_rows` says whether the search calls Row and Follow, or else FollowOne and FollowAt.
  Transitions(const Model& model, Context context, const Sentence& sentence, bool by_rows);

  bool empty() const { return features_.empty(); }

  // Call this before a stack is filled. `completes` says whether it is the last one.
  void BeginStack(bool completes);

  // Returns the place of the transitions from `state` over the options of `span`.
  uint32_t Row(uint32_t state, const Span& span) {
    auto [row, added] = rows_.Insert(base::HashCombine(state, span.id), used_);
    if (added) used_ += span.options.size();
    if (used_ > transitions_.size()) transitions_.resize(used_ + kGrowth, {0, kUnscored});
    return row;
  }

  // Announces a call of Follow.
  void PrefetchInRow(uint32_t row, size_t index, uint32_t state, const Option& option) const {
    if (transitions_[row + index].state == kUnscored) features_.Prefetch(StateOf(state), option);
  }

  // `row` is Row(state, span), and `option` is that span's option number `index`.
  Transition Follow(uint32_t row, size_t index, uint32_t state, const Option& option) {
    Transition& transition = transitions_[row + index];
    if (transition.state == kUnscored) transition = Score(state, option);
    return transition;
  }

  // This is the same without a row, for a search that tries few of a span's options. It remembers
  // only the latest transitions, so that they stay in the processor's cache.
  Transition FollowOne(uint32_t state, const Span& span, uint32_t index) {
    return Recall(KeyOf(state, span, index), [&] { return Score(state, *span.options[index]); });
  }

  // This is the same for features that read positions. `coverage` is a hash of the gaps.
  Transition FollowAt(uint32_t state, const Span& span, uint32_t index, const Gaps& gaps,
                      uint64_t coverage) {
    return Recall(KeyOf(state, span, index) ^ coverage, [&] {
      placed_.range = span.range;
      placed_.gaps = {gaps.data(), gaps.size()};
      return Score(state, *span.options[index]);
    });
  }

  // Announces a call of FollowOne, or of FollowAt with this coverage.
  void Prefetch(uint32_t state, const Span& span, uint32_t index, uint64_t coverage = 0) const {
    __builtin_prefetch(recent_.data() + (KeyOf(state, span, index) ^ coverage) % kRecent);
    features_.Prefetch(StateOf(state), *span.options[index]);
  }

 private:
  static constexpr uint32_t kUnscored = ~uint32_t{0};
  static constexpr size_t kRecent = 1 << 12, kGrowth = 4096;

  const StateWord* StateOf(uint32_t number) const {
    return states_.data() + number * features_.state_words();
  }

  uint64_t KeyOf(uint32_t state, const Span& span, uint32_t index) const {
    return base::HashCombine(uint64_t{state} << 32 | span.id, 2 * index + placed_.completes);
  }

  template <class Compute>
  Transition Recall(uint64_t key, Compute&& compute) {
    auto& [known, transition] = recent_[key % kRecent];
    if (known != key) {
      known = key;
      transition = compute();
    }
    return transition;
  }

  Transition Score(uint32_t state, const Option& option);

  FeatureGroup features_;
  PlacedOption placed_{};
  std::vector<StateWord> states_;  // The joint state of each number, and room for one more.
  uint32_t state_count_ = 1, used_ = 0;
  base::FlatMap<> numbers_, rows_;
  std::vector<Transition> transitions_;
  std::vector<std::pair<uint64_t, Transition>> recent_;
};

}  // namespace decoder
