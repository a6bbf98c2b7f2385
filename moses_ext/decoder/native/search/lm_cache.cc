#include "moses_ext/decoder/native/search/lm_cache.hh"

namespace decoder {

LmCache::LmCache(const Model& model) : next_(model.lms.size()) {
  for (const LmFeature& feature : model.lms) {
    lms_.push_back(feature.model->kenlm.get());
    weights_.push_back(model.Weight(feature.offset) * kLn10);
    lms_.back()->BeginSentenceWrite(&states_.emplace_back());
  }
}

LmCache::Transition LmCache::Score(uint32_t state, const Option& option, bool completes) {
  float total = 0;
  uint64_t joint_hash = 0;
  for (size_t m = 0; m < lms_.size(); ++m) {
    const LmPhrase& phrase = option.lm[m];
    bool own;
    float score = ScoreInContext(*lms_[m], states_[state * lms_.size() + m], phrase, next_[m], own);
    if (own) next_[m] = phrase.state;
    if (completes && option.words > 0) {  // After a dropped word, Moses scores no </s>.
      lm::ngram::State unused;
      score += lms_[m]->BaseScore(&next_[m], lms_[m]->BaseVocabulary().EndSentence(), &unused);
    }
    joint_hash = base::HashCombine(joint_hash, own ? phrase.state_hash : StateHash(next_[m]));
    total += weights_[m] * score;
  }
  if (completes) return {total, kStart};
  auto [number, added] = numbers_.Insert(joint_hash, state_count_);
  if (added) {
    ++state_count_;
    states_.insert(states_.end(), next_.begin(), next_.end());
  }
  return {total, number};
}

}  // namespace decoder
