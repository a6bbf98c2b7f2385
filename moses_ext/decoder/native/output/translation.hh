// A derivation as the user sees it. Its features are computed afresh, apart from the search.
#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "moses_ext/decoder/native/features/distortion.hh"
#include "moses_ext/decoder/native/features/feature_group.hh"
#include "moses_ext/decoder/native/features/gaps.hh"
#include "moses_ext/decoder/native/features/merges.hh"

namespace decoder {

struct Translation {
  std::string text;
  std::vector<float> features;
  // The sparse values of the features that lists show, in the order of their full names. Each has
  // the number of its name, and the translations of a sentence share the names.
  std::vector<std::pair<uint32_t, float>> sparse;
  std::shared_ptr<const std::vector<std::string>> sparse_names;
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

  struct SparseValue {
    uint32_t name;  // kHidden if lists do not show it.
    float value, weighted;
  };
  using SparseValues = std::vector<SparseValue>;
  static constexpr uint32_t kHidden = ~uint32_t{0};

  uint32_t NumberOf(const Slot& slot, std::string_view name);
  const SparseValues& SparseValuesOf(const Option& option);
  void SumSparse(const SparseValues& values, Translation& out);
  void AddOptionScores(const Option& option, Recorder& recorder, std::vector<float>& features);
  void AddReordering(const Hypothesis& before, const Hypothesis& step, const Gaps& gaps,
                     std::vector<float>& features) const;

  const Model& model_;
  const Settings& settings_;
  const Sentence& sentence_;
  MergeScorer& merges_;
  Distortion distortion_;
  FeatureGroup groups_[2];
  std::vector<StateWord> scratch_;
  std::shared_ptr<std::vector<std::string>> names_ = std::make_shared<std::vector<std::string>>();
  base::FlatMap<> name_numbers_;
  std::vector<uint32_t> places_;  // Of each name in the translation being described, or kHidden.
  std::unordered_map<const Option*, SparseValues> values_of_options_;
};

}  // namespace decoder
