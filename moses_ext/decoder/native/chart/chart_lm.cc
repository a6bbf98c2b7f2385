#include "moses_ext/decoder/native/chart/chart_lm.hh"

#include <stdexcept>

#include "lm/left.hh"
#include "lm/model.hh"

namespace decoder {
namespace {

template <class Lm>
struct TypedScorer : ChartLm::Scorer {
  explicit TypedScorer(const Lm& model) : lm(model) {}

  void Start(State& out) const override {
    lm::ngram::RuleScore<Lm> rule(lm, out);
    rule.BeginSentence();
    rule.Finish();
  }

  float Phrase(const LmPhrase& phrase, State& out) const override {
    lm::ngram::RuleScore<Lm> rule(lm, out);
    for (const LmPhrase::Word& word : phrase.words) rule.Terminal(word.id);
    return rule.Finish();
  }

  float Join(const State& left, const State& right, bool ends, State& out) const override {
    lm::ngram::RuleScore<Lm> rule(lm, out);
    rule.BeginNonTerminal(left);
    rule.NonTerminal(right);
    if (ends) rule.Terminal(lm.GetVocabulary().EndSentence());
    return rule.Finish();
  }

  const Lm& lm;
};

template <class Lm, class... Others>
std::unique_ptr<ChartLm::Scorer> ScorerOf(const lm::base::Model& model) {
  if (auto* typed = dynamic_cast<const Lm*>(&model))
    return std::make_unique<TypedScorer<Lm>>(*typed);
  if constexpr (sizeof...(Others) > 0) return ScorerOf<Others...>(model);
  throw std::logic_error("unknown type of language model");
}

}  // namespace

ChartLm::ChartLm(const Model& model) {
  using namespace lm::ngram;
  for (const LmFeature& feature : model.lms) {
    scorers_.push_back(ScorerOf<ProbingModel, RestProbingModel, TrieModel, QuantTrieModel,
                                ArrayTrieModel, QuantArrayTrieModel>(*feature.model->kenlm));
    weights_.push_back(model.Weight(feature.offset) * kLn10);
  }
}

uint32_t ChartLm::NewState() {
  if (used_ + scorers_.size() > passing_.size()) passing_.resize(2 * (used_ + scorers_.size()));
  return std::exchange(used_, used_ + scorers_.size());
}

uint32_t ChartLm::Start() {
  uint32_t state = NewState();
  for (size_t m = 0; m < scorers_.size(); ++m) scorers_[m]->Start(passing_[state + m]);
  return state;
}

ChartLm::Scored ChartLm::Phrase(const Option& option) {
  Scored out{0, NewState()};
  for (size_t m = 0; m < scorers_.size(); ++m) {
    out.score += weights_[m] * scorers_[m]->Phrase(option.lm[m], passing_[out.state + m]);
  }
  return out;
}

ChartLm::Scored ChartLm::Join(uint32_t left, uint32_t right, bool ends) {
  Scored out{0, NewState()};
  for (size_t m = 0; m < scorers_.size(); ++m) {
    out.score += weights_[m] * scorers_[m]->Join(kept_[left + m], kept_[right + m], ends,
                                                 passing_[out.state + m]);
  }
  return out;
}

uint32_t ChartLm::Keep(uint32_t state) {
  kept_.insert(kept_.end(), passing_.begin() + state, passing_.begin() + state + scorers_.size());
  return kept_.size() - scorers_.size();
}

uint64_t ChartLm::Hash(uint32_t state) const {
  uint64_t hash = 0;
  for (size_t m = 0; m < scorers_.size(); ++m) {
    const auto& [left, right] = passing_[state + m];
    hash = base::HashCombine(hash ^ StateHash(right), 2 * left.length + left.full);
    if (left.length) hash = base::HashCombine(hash, left.pointers[left.length - 1]);
  }
  return hash;
}

}  // namespace decoder
