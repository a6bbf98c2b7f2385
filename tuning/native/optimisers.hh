#pragma once

#include <utility>
#include <vector>

#include "tuning/native/objective.hh"

namespace tuning {

using Vector = std::vector<double>;

// From each start, searches once along each direction. Returns the weights and objective reached.
// With `normalise`, the absolute values of the weights are kept at a sum of 1.
std::vector<std::pair<Vector, double>> Climb(const Lists& lists, const std::vector<Vector>& starts,
                                             const std::vector<Vector>& directions, bool normalise,
                                             size_t threads);

// Batch MIRA (Cherry and Foster 2012, algorithm 1). `visits` holds the order of the sentences for
// every epoch. Weights whose `free` entry is 0 stay. Returns the best epoch's averaged weights.
Vector BatchMira(const Lists& lists, Vector weights, const Vector& free,
                 const std::vector<size_t>& visits, double largest_step, double decay);

// The softmax of the scores within each sentence, and the BLEU counts that it leads one to expect.
struct Expectation {
  Vector shares, counts;
};
Expectation Expect(const Lists& lists, const Vector& weights, size_t threads);

// The gradient of a function of the expected counts, given its slope for each count.
Vector ExpectationGradient(const Lists& lists, const double* shares, const Vector& slopes,
                           size_t weights, size_t threads);

}  // namespace tuning
