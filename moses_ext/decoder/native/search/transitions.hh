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

  // `by_rows` says whether the search calls Row and Follow, or else Recall and FollowAt.
  Transitions(const Model& model, Context context, const Sentence& sentence, bool by_rows,
              bool merges_like_moses);

  bool empty() const { return features_.empty(); }

  // Hypotheses may merge if their states have the same key.
  uint32_t MergeKey(uint32_t state) const {
    return moses_keys_.empty() ? state : moses_keys_[state];
  }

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

  // A search that tries few of a span's options has no rows. Only the latest transitions are
  // remembered for it, so that they stay in the processor's cache. The options of a span get
  // neighbouring keys, and so share cache lines.
  uint64_t KeyOf(uint32_t state, uint32_t span_id, uint32_t index, uint64_t coverage = 0) const {
    return base::HashCombine(coverage + placed_.completes, uint64_t{state} << 32 | span_id) + index;
  }

  // Gives some transition, and returns whether it is the one with this key.
  bool Recall(uint64_t key, Transition& transition) const {
    transition = recent_[key % kRecent].second;
    return recent_[key % kRecent].first == key;
  }

  // Scores a transition that Recall did not have.
  Transition Remember(uint64_t key, uint32_t state, const Option& option) {
    Transition transition = Score(state, option);
    recent_[key % kRecent] = {key, transition};
    return transition;
  }

  // This does both for features that read positions. `coverage` is a hash of the gaps.
  Transition FollowAt(uint32_t state, const Span& span, uint32_t index, const Gaps& gaps,
                      uint64_t coverage) {
    uint64_t key = KeyOf(state, span.id, index, coverage);
    if (Transition known; Recall(key, known)) return known;
    placed_.range = span.range;
    placed_.gaps = gaps;
    return Remember(key, state, *span.options[index]);
  }

  // Announces a call of Remember or FollowAt.
  void Prefetch(uint32_t state, const Option& option) const {
    features_.Prefetch(StateOf(state), option);
  }

 private:
  static constexpr uint32_t kUnscored = ~uint32_t{0};
  static constexpr size_t kRecent = 1 << 12, kGrowth = 4096;

  const StateWord* StateOf(uint32_t number) const {
    return states_.data() + number * features_.state_words();
  }

  Transition Score(uint32_t state, const Option& option);

  FeatureGroup features_;
  PlacedOption placed_{};
  std::vector<StateWord> states_;  // The joint state of each number, and room for one more.
  uint32_t state_count_ = 1, used_ = 0;
  std::vector<uint32_t> moses_keys_;  // For each state, if hypotheses merge as in Moses.
  base::FlatMap<> numbers_, rows_;
  std::vector<Transition> transitions_;
  std::vector<std::pair<uint64_t, Transition>> recent_;
};

}  // namespace decoder
