// What the features that query KenLM have in common.
#pragma once

#include <stdexcept>
#include <string_view>

#include "lm/model.hh"
#include "moses_base/native/hash.hh"
#include "moses_ext/decoder/native/features/built_in.hh"
#include "moses_ext/decoder/native/features/probing.hh"

namespace decoder {

inline uint64_t StateHash(const lm::ngram::State& state) {
  uint64_t hash = state.length;
  for (size_t i = 0; i < state.length; ++i) hash = base::HashCombine(hash, state.words[i]);
  return hash;
}

template <class Lm>
lm::WordIndex IndexOf(const Lm& model, std::string_view word) {
  return model.GetVocabulary().Index(StringPiece(word.data(), word.size()));
}

// KenLM's quick calls are those of a model's own type. This makes a TypedFeature for that type,
// from the model, its Query and the other arguments.
template <template <class> class TypedFeature, class... Values>
FeaturePointer MakeForModel(const LanguageModelPointer& model, const Values&... values) {
  FeaturePointer made;
  auto try_type = [&](auto* type) {
    using Lm = std::remove_pointer_t<decltype(type)>;
    if (auto* typed = dynamic_cast<const Lm*>(model->kenlm.get())) {
      made = std::make_shared<TypedFeature<Lm>>(std::shared_ptr<const Lm>(model, typed),
                                                Query<Lm>(*typed, model->filters), values...);
    }
  };
  try_type(static_cast<lm::ngram::ProbingModel*>(nullptr));
  try_type(static_cast<lm::ngram::RestProbingModel*>(nullptr));
  try_type(static_cast<lm::ngram::TrieModel*>(nullptr));
  try_type(static_cast<lm::ngram::QuantTrieModel*>(nullptr));
  try_type(static_cast<lm::ngram::ArrayTrieModel*>(nullptr));
  try_type(static_cast<lm::ngram::QuantArrayTrieModel*>(nullptr));
  if (!made) throw std::logic_error("unknown type of language model");
  return made;
}

}  // namespace decoder
