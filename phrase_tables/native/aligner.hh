// One direction of fast_align's model (Dyer et al. 2013), with the settings of `fast_align -dov`.
#pragma once

#include "phrase_tables/native/alignments.hh"
#include "phrase_tables/native/sentences.hh"

namespace tables {

// Longer sentences stay unaligned: the cost of a pair is the product of its lengths.
constexpr size_t kMaxAlignedWords = 1000;

inline bool Alignable(Words one, Words other) {
  return one.size > 0 && other.size > 0 && std::max(one.size, other.size) <= kMaxAlignedWords;
}

// Links each word of `predicted` (the links' target) to at most one of `given` (their source).
// Pairs that are not Alignable get no links and do not count in training.
Alignments AlignOneWay(const Sentences& given, const Sentences& predicted, size_t threads);

}  // namespace tables
