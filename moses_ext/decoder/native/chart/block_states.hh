// The scores of the stateful features for blocks whose context is not known yet.
#pragma once

#include <vector>

#include "moses_ext/decoder/native/features/feature_group.hh"

namespace decoder {

// A state stands for that of every stateful feature. All scores are weighted.
class BlockStates {
 public:
  struct Scored {
    float score;
    uint32_t state;  // Valid until Forget, unless it is kept.
  };

  // Throws InputError for a model with a feature that cannot score blocks.
  explicit BlockStates(const Model& model);

  uint32_t Start();  // Of the sentence.
  Scored OfOption(const Option& option);
  // Returns what joining two kept states adds. With `ends`, the sentence ends behind them.
  Scored Join(uint32_t left, uint32_t right, bool ends);

  uint32_t Keep(uint32_t state);
  uint64_t Hash(uint32_t state) const;  // Of one that is not kept.
  void Forget() { used_ = 0; }

 private:
  struct Member {
    const WeightedFeature* weighted;
    const BlockScorer* scorer;
    size_t offset;  // Of its state within the joint one.
  };

  uint32_t NewState();

  std::vector<Member> members_;
  size_t words_ = 0;
  std::vector<StateWord> kept_, passing_;
  uint32_t used_ = 0;
};

}  // namespace decoder
