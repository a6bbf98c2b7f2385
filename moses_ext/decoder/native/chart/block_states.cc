#include "moses_ext/decoder/native/chart/block_states.hh"

#include <utility>

#include "moses_base/native/errors.hh"

namespace decoder {

BlockStates::BlockStates(const Model& model) {
  for (const WeightedFeature& each : model.stateful) {
    const BlockScorer* scorer = each.feature->blocks();
    if (!scorer) {
      throw base::InputError(each.slot->name +
                             " works only from left to right, so ITG search cannot use it; remove "
                             "it, or use phrase-based search with -itg-constraint");
    }
    members_.push_back({&each, scorer, words_});
    words_ += WordsFor(scorer->BlockBytes());
  }
}

uint32_t BlockStates::NewState() {
  if (used_ + words_ > passing_.size()) passing_.resize(2 * (used_ + words_));
  return std::exchange(used_, used_ + words_);
}

uint32_t BlockStates::Start() {
  uint32_t state = NewState();
  for (const Member& member : members_) {
    member.scorer->StartBlock(passing_.data() + state + member.offset);
  }
  return state;
}

BlockStates::Scored BlockStates::OfOption(const Option& option) {
  uint32_t state = NewState();
  Scores scores;
  for (size_t i = 0; i < members_.size(); ++i) {
    const auto& [weighted, scorer, offset] = members_[i];
    scorer->ScoreBlock(option.pair, option.data[i], passing_.data() + state + offset,
                       weighted->Weigh(scores));
  }
  return {scores.total, state};
}

BlockStates::Scored BlockStates::Join(uint32_t left, uint32_t right, bool ends) {
  uint32_t state = NewState();
  Scores scores;
  for (const auto& [weighted, scorer, offset] : members_) {
    scorer->JoinBlocks(kept_.data() + left + offset, kept_.data() + right + offset, ends,
                       passing_.data() + state + offset, weighted->Weigh(scores));
  }
  return {scores.total, state};
}

uint32_t BlockStates::Keep(uint32_t state) {
  kept_.insert(kept_.end(), passing_.begin() + state, passing_.begin() + state + words_);
  return kept_.size() - words_;
}

uint64_t BlockStates::Hash(uint32_t state) const {
  uint64_t hash = 0;
  for (const Member& member : members_) {
    hash =
        base::HashCombine(hash, member.scorer->BlockKey(passing_.data() + state + member.offset));
  }
  return hash;
}

}  // namespace decoder
