// The best derivations of a search graph, found lazily (Huang and Chiang 2005, algorithm 3).
#pragma once

#include <vector>

#include "moses_ext/decoder/native/search/hypothesis.hh"

namespace decoder {

// Returns up to `count` derivations, best first. With `distinct`, each has another string; if
// `factor` is not 0, only the best count * factor derivations are then looked at, as in Moses.
std::vector<Derivation> BestDerivations(const std::vector<const Hypothesis*>& complete,
                                        size_t count, bool distinct, size_t factor);

}  // namespace decoder
