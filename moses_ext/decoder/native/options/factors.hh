// Words with factors. A Phrase holds factor n of a word at its n-th place. A file holds just the
// factors that its feature lists, in that order, with the system's delimiter between them.
#pragma once

#include <optional>
#include <vector>

#include "moses_ext/decoder/native/tables/phrase_table.hh"

namespace decoder {

constexpr int kMaxFactors = 8;

using FactorList = std::vector<int>;

inline bool IsSurfaceAlone(const FactorList& factors) {
  return factors.size() == 1 && factors[0] == 0;
}

// Returns a mask with bit n set for factor n.
inline unsigned MaskOf(const FactorList& factors) {
  unsigned mask = 0;
  for (int factor : factors) mask |= 1u << factor;
  return mask;
}

// Returns the phrase as a file with these factors has it. Absent factors are left out.
std::string_view WithFactors(std::string_view phrase, const FactorList& factors,
                             std::string_view delimiter, Arena& arena);

// Returns `known` with the factors that `written` gives its words, or nothing if the two disagree
// in a factor or in their length. An empty `known` agrees with everything.
std::optional<std::string_view> AddFactors(std::string_view known, std::string_view written,
                                           const FactorList& factors, std::string_view delimiter,
                                           Arena& arena);

}  // namespace decoder
