// The forward-backward pass of HMM word alignment (Vogel et al. 1996), with an empty word that
// remembers the last position (Och and Ney 2003) and a fixed distribution of jumps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace adaptation {

// Each sentence pair has one cell for each source word and target word, source word by source word.
struct Grids {
  const int64_t *source_lengths, *target_lengths;
  size_t pairs;
};

// Returns the probability of each cell's link. `emissions` holds, for each cell, the probability of
// the predicted word given the other. `unlinked` holds that of each predicted word given no word.
std::vector<float> LinkPosteriors(const Grids& grids, const float* emissions, const float* unlinked,
                                  bool predicts_source, size_t threads);

}  // namespace adaptation
