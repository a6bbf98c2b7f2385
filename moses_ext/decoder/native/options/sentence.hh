// One input sentence with the options of each span, and the future cost of each range.
#pragma once

#include <deque>
#include <string>
#include <tuple>
#include <vector>

#include "moses_ext/decoder/native/options/options.hh"

namespace decoder {

struct Input {
  std::string text;  // Words with single spaces between them.
  // Translations from markup: begin, end, target and probability.
  std::vector<std::tuple<int, int, std::string, float>> forced;
  std::vector<int> walls;  // Each stands before the word of that position.
  std::vector<std::pair<int, int>> zones;
};

struct Span {
  Range range;
  uint32_t id;
  std::vector<const Option*> options;  // Best estimate first; never empty.
  float bound;  // No option adds more, with its language models and backward reordering.
};

class Sentence {
 public:
  // Keeps views into `input`.
  Sentence(const Input& input, const Model& model, const Settings& settings,
           const OptionSource& source);

  int size() const { return spans_.size(); }

  // Shortest first.
  const std::vector<Span>& SpansFrom(int begin) const { return spans_[begin]; }

  // The best estimate for translating the range alone; 0 for an empty one.
  float FutureCost(int begin, int end) const { return future_[begin * (size() + 1) + end]; }

 private:
  void AddSpan(Range range, std::vector<const Option*> options, size_t limit);
  void FillFutureCosts();

  std::vector<std::vector<Span>> spans_;
  uint32_t span_count_ = 0;
  std::vector<float> future_;
  std::vector<OptionList> borrowed_;
  std::deque<Option> owned_;
};

}  // namespace decoder
