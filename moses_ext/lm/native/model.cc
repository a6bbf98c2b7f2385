#include "moses_ext/lm/native/model.hh"

#include <cmath>

#include "moses_base/native/text.hh"
#include "moses_ext/lm/native/load.hh"

namespace lmx {
namespace {

class WordLister : public lm::EnumerateVocab {
 public:
  explicit WordLister(base::Vocabulary& words) : words_(words) {}
  void Add(lm::WordIndex, const StringPiece& word) override {
    words_.Add({word.data(), static_cast<size_t>(word.size())});
  }

 private:
  base::Vocabulary& words_;
};

}  // namespace

Model::Model(const std::string& path, bool list_words) {
  WordLister lister(words_);
  model_ = LoadKenLm(path, list_words ? &lister : nullptr);
}

lm::WordIndex Model::Index(std::string_view word) const {
  return model_->BaseVocabulary().Index(StringPiece(word.data(), word.size()));
}

TokenScores Model::Score(std::string_view block) const {
  TokenScores scores;
  lm::ngram::State state, next;
  auto score = [&](lm::WordIndex word) {
    scores.log10.push_back(model_->BaseScore(&state, word, &next));
    scores.unknown.push_back(word == 0);
    state = next;
  };
  base::ForEachLine(block, [&](std::string_view line) {
    model_->BeginSentenceWrite(&state);
    base::ForEachWord(line, [&](std::string_view word) { score(Index(word)); });
    score(model_->BaseVocabulary().EndSentence());
  });
  return scores;
}

double Model::Probability(const lm::WordIndex* context, int length, lm::WordIndex word) const {
  lm::ngram::State ignored;
  return std::pow(10.0,
                  model_->BaseFullScoreForgotState(context, context + length, word, &ignored).prob);
}

double Model::SpareWords() const {
  constexpr double kRoundingError = 1e-5;
  double left = 1;
  for (base::WordId id = 0; id < words_.size(); ++id) {
    if (words_[id] != "<s>") left -= Probability(nullptr, 0, Index(words_[id]));
  }
  return left < kRoundingError ? 0 : left / Probability(nullptr, 0, 0);
}

}  // namespace lmx
