// The RAE classifier (Li et al. 2013) for decoding, where blocks come one at a time.
//
// Its softmax is linear in the four vectors, so a phrase comes down to two numbers. Phrases and
// joins are cached: a block's greedy tree shares most of its joins with those of its parts.
#pragma once

#include <vector>

#include "moses_base/native/flat_map.hh"
#include "phrase_tables/reordering/native/classifier.hh"

namespace reordering {

// One language's standard RAE. The arrays are laid out as in phrase_tables/rae/network.py.
struct Language {
  size_t dimension;
  bool tanh;                     // Else both layers are linear.
  base::FlatMap<uint32_t> rows;  // Of `vectors`, by word.
  uint32_t unknown;              // The row of all other words.
  std::vector<float> vectors;    // Of the words.
  std::vector<float> encoder, encoder_bias, decoder, decoder_bias;
  std::vector<float> output;  // The softmax's weights for a first block, then for a second.
};

class Neural : public Classifier {
 public:
  Neural(Language source, Language target, float bias)
      : source_(std::move(source)), target_(std::move(target)), bias_(bias) {}

  std::unique_ptr<BlockReader> NewReader() const override;

  float LogOdds(const BlockView& first, const BlockView& second) const override {
    return bias_ + first.as_first + second.as_second;
  }

 private:
  Language source_, target_;
  float bias_;
};

}  // namespace reordering
