#pragma once

#include <vector>

#include "moses_ext/decoder/native/options/sentence.hh"
#include "moses_ext/decoder/native/output/translation.hh"

namespace decoder {

// Without a distortion limit, the work for each word grows with the length of the line. Lines of
// more than kLongLine words therefore get a wide limit.
constexpr int kLongLine = 150, kLongLineDistortion = 40;

struct Result {
  Translation best;
  std::vector<Translation> n_best;
  std::string search_graph;
};

// A Translator is a model under one set of weights and settings. Any number of threads may
// translate at once.
class Translator {
 public:
  // Throws InputError if the search cannot use one of the features.
  Translator(Model model, Settings settings);

  // The ranges in `input` must lie within its words, and its arcs within its lattice.
  Result Translate(const Input& input) const;

 private:
  Result LeftToRight(const Input& input, const Sentence& sentence, MergeScorer& merges) const;
  Result ByParsing(const Input& input, const Sentence& sentence, MergeScorer& merges) const;

  Model model_;
  Settings settings_;
  OptionSource options_;
};

}  // namespace decoder
