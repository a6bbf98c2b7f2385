// A loaded language model that scores text and knows its words.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lm/virtual_interface.hh"
#include "moses_base/native/vocabulary.hh"

namespace lmx {

// For each word and each line's </s>.
struct TokenScores {
  std::vector<float> log10;
  std::vector<uint8_t> unknown;
};

class Model {
 public:
  // `words()` stays empty without `list_words`, which some binary files cannot serve.
  Model(const std::string& path, bool list_words);

  TokenScores Score(std::string_view block) const;

  // p(word | context), with the context's nearest word first.
  double Probability(const lm::WordIndex* context, int length, lm::WordIndex word) const;

  // How many more words could each have the probability of <unk> before the unigrams sum to 1.
  // That is what `--vocab-pad` leaves room for.
  double SpareWords() const;

  lm::WordIndex Index(std::string_view word) const;  // 0 if unknown.
  const base::Vocabulary& words() const { return words_; }
  int order() const { return model_->Order(); }

 private:
  base::Vocabulary words_;
  std::unique_ptr<lm::base::Model> model_;
};

}  // namespace lmx
