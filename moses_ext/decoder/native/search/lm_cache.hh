// Language model scores within one sentence. Many hypotheses end in the same words, so the joint
// state of all models gets a number, and each pair of state and option is scored once.
#pragma once

#include <vector>

#include "moses_base/native/flat_map.hh"
#include "moses_ext/decoder/native/options/sentence.hh"

namespace decoder {

class LmCache {
 public:
  static constexpr uint32_t kStart = 0;

  struct Transition {
    float score;  // Weighted, and with </s> if the sentence is complete.
    uint32_t state;
  };

  explicit LmCache(const Model& model);

  // The place of the transitions from `state` over the options of `span`.
  uint32_t Row(uint32_t state, const Span& span, bool completes) {
    uint64_t key = base::HashCombine(state, 2 * span.id + completes);
    auto [row, added] = rows_.Insert(key, used_);
    if (added) used_ += span.options.size();
    if (used_ > transitions_.size()) transitions_.resize(used_ + 4096, {0, kUnscored});
    return row;
  }

  // `row` is Row(state, span, completes), and `option` is that span's option number `index`.
  Transition Follow(uint32_t row, size_t index, uint32_t state, const Option& option,
                    bool completes) {
    Transition& transition = transitions_[row + index];
    if (transition.state == kUnscored) transition = Score(state, option, completes);
    return transition;
  }

  // The same without a row, for a search that tries few of a span's options. It remembers only
  // the latest transitions, so that they stay in the processor's cache.
  Transition FollowOne(uint32_t state, const Span& span, uint32_t index, bool completes) {
    uint64_t key = base::HashCombine(uint64_t{state} << 32 | span.id, 2 * index + completes) | 1;
    if (recent_.empty()) recent_.resize(kRecent);
    auto& [known, transition] = recent_[(key >> 1) % kRecent];
    if (known != key) known = key, transition = Score(state, *span.options[index], completes);
    return transition;
  }

 private:
  static constexpr uint32_t kUnscored = ~uint32_t{0};
  static constexpr size_t kRecent = 1 << 14;

  Transition Score(uint32_t state, const Option& option, bool completes);

  std::vector<const lm::base::Model*> lms_;
  std::vector<float> weights_;
  std::vector<lm::ngram::State> states_;  // lms_.size() for each number.
  std::vector<lm::ngram::State> next_;
  uint32_t state_count_ = 1, used_ = 0;
  base::FlatMap<> numbers_, rows_;
  std::vector<Transition> transitions_;
  std::vector<std::pair<uint64_t, Transition>> recent_;
};

}  // namespace decoder
