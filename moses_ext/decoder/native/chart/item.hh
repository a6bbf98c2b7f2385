#pragma once

#include "moses_ext/decoder/native/options/option.hh"

namespace decoder {

// A translation of one source range in the chart: a phrase, or a merge of two items.
struct Item {
  // The phrase at one end of the translation. `option` is null at the start of the sentence.
  struct End {
    const Option* option = nullptr;
    Range range = kSentenceStart;
  };

  float score = 0;
  float total = 0;                               // With an estimate for joining its neighbours.
  const Item *left = nullptr, *right = nullptr;  // In the order of the target; null for a phrase.
  End first, last;
  Range range = kSentenceStart;
  uint32_t state = 0;         // From BlockStates.
  mutable int32_t view = -1;  // Its number among the classifier's views, once it has one.
  uint64_t key = 0;           // Equal for items that are recombined.
  // A list of the worse items with the same key, kept for n-best lists.
  const Item* alternative = nullptr;
};

}  // namespace decoder
