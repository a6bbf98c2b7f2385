// The best derivations of a chart, found lazily (Huang and Chiang 2005, algorithm 3).
#pragma once

#include <vector>

#include "moses_ext/decoder/native/chart/item.hh"
#include "moses_ext/decoder/native/search/hypothesis.hh"

namespace decoder {

// Returns the phrases of each derivation, from left to right. The arguments are those of the one in
// n_best.hh.
std::vector<std::vector<Hypothesis>> BestDerivations(const std::vector<const Item*>& complete,
                                                     size_t count, bool distinct, size_t factor);

}  // namespace decoder
