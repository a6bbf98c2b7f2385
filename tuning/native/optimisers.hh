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

}  // namespace tuning
