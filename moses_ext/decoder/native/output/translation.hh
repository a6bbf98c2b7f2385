// A derivation as the user sees it. Its features are computed afresh, apart from the search.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "moses_ext/decoder/native/features/distortion.hh"
#include "moses_ext/decoder/native/features/feature_group.hh"
#include "moses_ext/decoder/native/features/gaps.hh"
#include "moses_ext/decoder/native/features/merges.hh"

namespace decoder {

struct Translation {
  std::string text;
  std::vector<float> features;
  std::map<std::string, float> sparse;  // Of the features that lists show, by their full names.
  double score = 0;

  // The rest is filled only if the settings ask for details.
  // A segment has its source's begin and end, its target words, and whether its word is unknown.
  std::vector<std::tuple<int, int, int, bool>> segments;
  std::vector<std::pair<int, int>> links;
  std::string source;  // The words that were translated, which in a lattice are one of its paths.
};

// A Describer turns the derivations of one sentence into translations.
class Describer {
 public:
  Describer(const Model& model, const Settings& settings, const Sentence& sentence,
            MergeScorer& merges);

  Translation Describe(const Derivation& derivation);

 private:
  class Recorder;

  void AddOptionScores(const Option& option, Recorder& recorder);
  void AddReordering(const Hypothesis& before, const Hypothesis& step, const Gaps& gaps,
                     std::vector<float>& features) const;

  const Model& model_;
  const Settings& settings_;
  const Sentence& sentence_;
  MergeScorer& merges_;
  Distortion distortion_;
  FeatureGroup groups_[2];
  std::vector<StateWord> scratch_;
};

}  // namespace decoder
