// Och's (2003) exact search along one direction. Each hypothesis is a line, score + step * slope,
// and the objective changes only where a sentence's upper envelope passes to another line.
#pragma once

#include <vector>

#include "tuning/native/objective.hh"

namespace tuning {

class LineSearch {
 public:
  struct Best {
    double step, objective, gain;
  };

  explicit LineSearch(const Lists& lists) : lists_(lists) {}

  // The middle of the best interval, or step 0 if none beats the one around 0.
  Best Run(const double* scores, const float* slopes);

 private:
  struct Crossing {
    double step;
    uint32_t from, to;
  };

  void Envelope(uint32_t left, uint32_t right, size_t first, size_t last);

  const Lists& lists_;
  const double* scores_ = nullptr;
  const float* slopes_ = nullptr;
  std::vector<uint32_t> candidates_;
  std::vector<Crossing> crossings_;
};

}  // namespace tuning
