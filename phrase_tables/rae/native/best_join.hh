// The rule by which a greedy tree chooses its next join. Training and decoding both use it.
#pragma once

#include <algorithm>
#include <cstddef>

namespace rae {

// Repeated words give joins whose errors are equal in exact arithmetic. A BLAS rounds each row of a
// product in its own way, which depends on the processor, so errors this close count as equal.
constexpr float kTiedErrors = 2e-5f;

// Returns the place of the leftmost join whose error ties with the lowest. `error(place)` gives the
// reconstruction error of a join, and `count` must not be 0.
template <class Error>
size_t BestJoin(size_t count, Error&& error) {
  auto lowest = error(0);
  for (size_t place = 1; place < count; ++place) lowest = std::min(lowest, error(place));
  size_t best = 0;
  while (error(best) > lowest * (1 + kTiedErrors)) ++best;
  return best;
}

}  // namespace rae
