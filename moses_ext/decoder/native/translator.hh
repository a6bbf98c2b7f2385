#pragma once

#include <vector>

#include "moses_ext/decoder/native/options/sentence.hh"
#include "moses_ext/decoder/native/output/translation.hh"

namespace decoder {

struct Result {
  Translation best;
  std::vector<Translation> n_best;
};

// A model under one set of weights and settings. Any number of threads may translate at once.
class Translator {
 public:
  Translator(Model model, Settings settings)
      : model_(std::move(model)), settings_(settings), options_(model_) {}

  // The ranges in `input` must lie within its words.
  Result Translate(const Input& input) const;

 private:
  Result LeftToRight(const Input& input, const Sentence& sentence) const;
  Result ByParsing(const Input& input, const Sentence& sentence) const;

  Model model_;
  Settings settings_;
  OptionSource options_;
};

}  // namespace decoder
