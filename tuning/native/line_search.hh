// Och's (2003) exact search along one direction. Each hypothesis is a line, score + step * slope,
// and the objective changes only where a sentence's upper envelope passes to another line.
#pragma once

#include <vector>

#include "tuning/native/objective.hh"

namespace tuning {

class LineSearch {
 public:
  struct Best {
    double step, objective;
  };

  explicit LineSearch(const Lists& lists) : lists_(lists) {}

  // The middle of the best interval, or step 0 if none beats the one around 0. Floats are exact
  // enough if each sentence's values are near 0, so subtract those of its first hypothesis.
  Best Run(const float* scores, const float* slopes);

 private:
  struct Line {
    float score, slope;
    uint32_t hypothesis;
  };

  struct Crossing {
    float step;
    uint32_t from, to;
  };

  uint32_t AddSentence(const float* scores, const float* slopes, uint32_t begin, uint32_t end);
  void Envelope(Line left, Line right, size_t first, size_t last);

  const Lists& lists_;
  std::vector<Line> candidates_;
  std::vector<Crossing> crossings_;
};

}  // namespace tuning
