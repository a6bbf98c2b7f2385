// What the ITG decoder asks of a classifier: do two neighbouring blocks merge inverted?
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>

#include "phrase_tables/native/sentences.hh"

namespace reordering {

// Each word as its base::HashBytes. A target phrase may be empty.
using Phrase = tables::Span<uint64_t>;

// All that a classifier keeps of a block. "First" and "second" refer to the order of the source.
struct BlockView {
  float as_first = 0, as_second = 0;  // Its share in the log odds of inversion.
  uint64_t ends[4] = {};              // The first and last word of its source, and of its target.
};

// Turns blocks into views. It may cache, so each thread needs its own.
class BlockReader {
 public:
  virtual ~BlockReader() = default;
  virtual BlockView Read(Phrase source, Phrase target) = 0;
};

class Classifier {
 public:
  virtual ~Classifier() = default;
  virtual std::unique_ptr<BlockReader> NewReader() const = 0;
  virtual float LogOdds(const BlockView& first, const BlockView& second) const = 0;
};

inline float LogProbability(float log_odds, bool inverted) {
  float x = inverted ? log_odds : -log_odds;
  return std::min(x, 0.f) - std::log(1 + std::exp(-std::abs(x)));
}

}  // namespace reordering
