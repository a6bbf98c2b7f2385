// Straight and inverted pairs of neighbouring blocks in word-aligned text.
//
// As in Xiong et al. (2006), each corner where blocks meet gives one example. They take the
// smallest straight and the largest inverted pair, so that length gives the answer away; we draw
// any pair.
#pragma once

#include <array>
#include <vector>

#include "phrase_tables/native/alignments.hh"

namespace reordering {

struct Example {
  uint64_t rank;  // Seeded. A cap keeps the lowest, so a smaller sample starts a larger one.
  uint32_t sentence;
  // Source and target; the first and the second block of the source; begin and end.
  uint16_t ranges[2][2][2];

  bool inverted() const { return ranges[1][1][0] < ranges[1][0][0]; }
};

// For training, for choosing settings, and for reporting.
constexpr size_t kParts = 3;

// Each part's examples, by rank. The last two parts get a twentieth of the source sentences each.
// A pair of blocks has at most `max_span` source words, and twice as many target words.
std::array<std::vector<Example>, kParts> Extract(const tables::Sentences& source,
                                                 const tables::Sentences& target,
                                                 const tables::Alignments& links, int max_span,
                                                 std::array<size_t, kParts> caps, uint64_t seed);

}  // namespace reordering
