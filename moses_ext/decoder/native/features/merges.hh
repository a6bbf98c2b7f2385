// The scores that the system's reordering classifiers give to merges of blocks, in one sentence.
// ITG search, left-to-right search and the printing of values all use this.
#pragma once

#include <memory>
#include <vector>

#include "moses_ext/decoder/native/search/hypothesis.hh"
#include "phrase_tables/reordering/native/merges.hh"

namespace decoder {

class MergeScorer {
 public:
  MergeScorer(const Model& model, int span_limit, Phrase sentence);

  bool active() const { return !classifiers_.empty(); }

  // Appends the hash of each target word.
  static void AppendWords(const Option& option, std::vector<uint64_t>& words);

  // Reads a block with every classifier, and returns a number for Score.
  uint32_t Read(Range source, reordering::Phrase target);

  // Returns the weighted score of a merge. `left` comes first in the target.
  float Score(uint32_t left, uint32_t right, bool inverted) const;

  // Returns the weighted score of all the merges that the last phrase of a hypothesis allows.
  float ScoreShift(const Hypothesis& hypothesis, bool completes);

  // Adds the values of a whole translation to its feature vector.
  void AddValues(const Derivation& derivation, std::vector<float>& features);

 private:
  const std::vector<ClassifierFeature>& classifiers_;
  int span_limit_;
  std::vector<std::unique_ptr<reordering::BlockReader>> readers_;
  std::vector<reordering::BlockView> views_;
  std::vector<uint64_t> source_, words_;
};

}  // namespace decoder
