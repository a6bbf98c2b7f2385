#pragma once

#include <cstdint>
#include <vector>

#include "moses_ext/selection/native/gain_model.hh"

namespace selection {

// Picks from the first `candidates` lines of the index, one after another, by gain per word.
// Stops when the quota is met, or after `most` lines.
std::vector<int64_t> GreedyOrder(const NgramIndex& index, const ByOrder<const float*>& expected,
                                 size_t candidates, Quota quota, size_t most, size_t threads);

}  // namespace selection
