#pragma once

#include <string>

#include "phrase_tables/native/alignments.hh"

namespace tables {

// Pharaoh lines for the pairs from `begin` to before `end`, joined by grow-diag-final-and (Koehn
// et al. 2005). Candidates are visited source first, which gives the links of fast_align's atools.
std::string Symmetrize(const Alignments& forward, const Alignments& reverse, size_t begin,
                       size_t end);

}  // namespace tables
