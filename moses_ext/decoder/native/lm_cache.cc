#include "moses_ext/decoder/native/lm_cache.hh"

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
    const lm::ngram::State* current = &states_[state * lms_.size() + m];
    lm::ngram::State buffers[2];
    float score = 0;
    for (size_t i = 0; i < phrase.words.size(); ++i) {
      score += lms_[m]->BaseScore(current, phrase.words[i].id, &buffers[i % 2]);
      current = &buffers[i % 2];
      if (current->length <= i + 1) {  // The context matters no further.
        score += phrase.words[i].rest;
        current = &phrase.state;
        break;
      }
    }
    if (completes) {
      score += lms_[m]->BaseScore(current, lms_[m]->BaseVocabulary().EndSentence(), &next_[m]);
    } else {
      next_[m] = *current;
      joint_hash = base::HashCombine(
          joint_hash, current == &phrase.state ? phrase.state_hash : hash_value(*current));
    }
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
