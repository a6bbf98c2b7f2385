#pragma once

#include <cstdint>
#include <vector>

#include "moses_ext/decoder/native/options/option.hh"

namespace decoder {

// These are the numbers that Transitions gives to the states of the two groups of features.
struct States {
  uint32_t target = 0, placed = 0;
};

// A hypothesis is a partial translation: its last phrase and a pointer to the rest.
struct Hypothesis {
  float score = 0;
  float total = 0;                       // With the future cost.
  const Hypothesis* previous = nullptr;  // Null, as is `option`, at the start of the sentence.
  const Option* option = nullptr;
  Range range = kSentenceStart;
  uint32_t edge = 0;  // Which of the search's edges into this stack made it.
  States states = {};
  const Block* blocks = nullptr;
  uint64_t key = 0;  // Equal for hypotheses that every continuation scores alike.
  // A list of the worse hypotheses with the same key, kept for n-best lists.
  const Hypothesis* alternative = nullptr;
};
static_assert(sizeof(Hypothesis) <= 64, "a hypothesis should fit into one cache line");

// A derivation lists the hypotheses whose options and ranges make up one translation, in order.
using Derivation = std::vector<const Hypothesis*>;

}  // namespace decoder
