// A derivation as the user sees it. Its features are computed afresh, apart from the search.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "moses_ext/decoder/native/output/n_best.hh"

namespace decoder {

struct Translation {
  std::string text;
  std::vector<float> features;
  double score = 0;
  // With details only. Source begin and end, target words, and whether the word is unknown.
  std::vector<std::tuple<int, int, int, bool>> segments;
  std::vector<std::pair<int, int>> links;
};

Translation Describe(const Model& model, const Derivation& derivation, bool details);

// The translation with the highest expected BLEU against the others (Kumar and Byrne 2004).
size_t MinimumBayesRisk(const std::vector<Translation>& candidates, float scale);

}  // namespace decoder
