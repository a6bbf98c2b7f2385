#pragma once

#include <cstdint>

#include "moses_ext/decoder/native/options/options.hh"

namespace decoder {

// A partial translation: its last phrase and a pointer to the rest.
struct Hypothesis {
  float score = 0;
  float total = 0;                       // With the future cost.
  const Hypothesis* previous = nullptr;  // Null, as is `option`, at the start of the sentence.
  const Option* option = nullptr;
  Range range;
  uint32_t lm_state = 0;
  uint32_t edge = 0;  // Which of the search's edges into this stack made it.
  const Block* blocks = nullptr;
  uint64_t key = 0;  // Equal for hypotheses that every continuation scores alike.
  // A list of the worse hypotheses with the same key, kept for n-best lists.
  const Hypothesis* alternative = nullptr;
};

}  // namespace decoder
