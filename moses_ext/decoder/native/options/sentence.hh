// One input with the options of each span, and the future cost of each range.
//
// The positions of a lattice are its nodes, so a span is the set of paths between two nodes.
#pragma once

#include <cstdlib>
#include <deque>
#include <vector>

#include "moses_ext/decoder/native/options/input.hh"
#include "moses_ext/decoder/native/options/options.hh"

namespace decoder {

struct Span {
  Range range;
  uint32_t id;
  float bound;  // No option adds more, with its stateful features and backward reordering.
  std::vector<const Option*> options;  // Best estimate first; never empty.
};

class Sentence {
 public:
  // A sentence keeps views into `input`.
  Sentence(const Input& input, const Model& model, const Settings& settings,
           const OptionSource& source);

  int size() const { return spans_.size(); }
  Phrase words() const { return words_; }

  // The shortest span comes first.
  const std::vector<Span>& SpansFrom(int begin) const { return spans_[begin]; }

  // Returns the best estimate for translating the range alone: 0 for an empty one, and minus
  // infinity where no path of a lattice leads through it.
  float FutureCost(int begin, int end) const { return future_[begin * (size() + 1) + end]; }

  // Only a lattice has distances: the fewest arcs between each two nodes, row by row.
  const std::vector<int16_t>& distances() const { return distances_; }

 private:
  using Options = std::vector<const Option*>;

  void AddWords(const Input& input);
  void AddLattice(const Input& input);
  void AddPathsFrom(int begin, const Input& input);
  void FillDistances(const Input& input);
  void Consult(Phrase phrase, Options& options);
  const Option* Keep(const Option& option) { return &owned_.emplace_back(option); }
  void AddSpan(Range range, Options options);
  void FillFutureCosts();

  const Model& model_;
  const Settings& settings_;
  const OptionSource& source_;
  Phrase words_;
  std::vector<std::vector<Span>> spans_;
  uint32_t span_count_ = 0;
  std::vector<float> future_;
  std::vector<int16_t> distances_;
  std::vector<OptionList> borrowed_;
  std::deque<Option> owned_;
  Arena arena_;
};

}  // namespace decoder
