// Several stateful features, whose states lie next to each other and so act as one.
#pragma once

#include <cstring>
#include <vector>

#include "moses_ext/decoder/native/features/moses_merging.hh"
#include "moses_ext/decoder/native/options/option.hh"

namespace decoder {

// A joint state is an array of these, which keeps each feature's part aligned.
using StateWord = uint64_t;

inline size_t WordsFor(size_t bytes) { return (bytes + sizeof(StateWord) - 1) / sizeof(StateWord); }

class FeatureGroup {
 public:
  struct Member {
    const WeightedFeature* weighted;
    const Feature* feature;
    size_t number;  // Among the model's stateful features.
    size_t offset;  // Of its state within the joint one.
  };

  // Takes the model's features of one context.
  FeatureGroup(const Model& model, Context context) {
    for (size_t number = 0; number < model.stateful.size(); ++number) {
      const WeightedFeature& each = model.stateful[number];
      if (each.traits.context != context) continue;
      members_.push_back({&each, each.feature.get(), number, words_});
      words_ += WordsFor(each.traits.state_bytes);
    }
  }

  bool empty() const { return members_.empty(); }
  size_t state_words() const { return words_; }

  // `state` must hold zeros.
  void Start(StateWord* state) const {
    for (const Member& member : members_) member.feature->Start(state + member.offset);
  }

  void Prefetch(const StateWord* before, const Option& option) const {
    for (const Member& member : members_) {
      member.feature->Prefetch(before + member.offset, option.data[member.number]);
    }
  }

  // Extends each feature by the option, and returns a hash of the joint state after it.
  // scores_of(weighted feature) gives the Scores for a feature.
  template <class ScoresOf>
  uint64_t Extend(const StateWord* before, const Option& option, PlacedOption& placed,
                  StateWord* after, ScoresOf&& scores_of) const {
    uint64_t hash = 0;
    placed.pair = &option.pair;
    for (const Member& member : members_) {
      const Traits& traits = member.weighted->traits;
      StateWord* own = after + member.offset;
      if (!traits.state_has_key) std::fill_n(own, WordsFor(traits.state_bytes), 0);
      placed.data = option.data[member.number];
      member.feature->Extend(before + member.offset, placed, own, scores_of(*member.weighted));
      hash = base::HashCombine(hash, KeyOf(traits, own));
    }
    return hash;
  }

  // Returns a hash of what Moses compares of a joint state.
  uint64_t MosesKey(const StateWord* state) const {
    uint64_t hash = 0;
    for (const Member& member : members_) {
      const StateWord* own = state + member.offset;
      auto* merging = dynamic_cast<const MosesMerging*>(member.feature);
      hash = base::HashCombine(
          hash, merging ? merging->MosesKey(own) : KeyOf(member.weighted->traits, own));
    }
    return hash;
  }

 private:
  static uint64_t KeyOf(const Traits& traits, const StateWord* state) {
    if (traits.state_has_key) return *state;
    return base::HashBytes({reinterpret_cast<const char*>(state), traits.state_bytes});
  }

  std::vector<Member> members_;
  size_t words_ = 0;
};

}  // namespace decoder
