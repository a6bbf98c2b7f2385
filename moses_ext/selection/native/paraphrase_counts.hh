// The n-grams that a lexicon suggests, as fractional counts for those of an index.
#pragma once

#include <vector>

#include "moses_ext/selection/native/ngram_index.hh"

namespace selection {

// Line i of `targets` can stand for line i of `sources`.
struct Paraphrases {
  Corpus sources, targets;
  const double* probability;
};

// Wherever `text` has an entry's source, each n-gram that would overlap its target there gets the
// entry's probability. Returns the sums, for each order from 1.
std::vector<std::vector<float>> CountParaphrased(const NgramIndex& index, const Corpus& text,
                                                 const Paraphrases& paraphrases);

// How often each n-gram stands inside one of the phrases, for each order from 1.
std::vector<std::vector<float>> CountInPhrases(const NgramIndex& index, const Corpus& phrases);

}  // namespace selection
