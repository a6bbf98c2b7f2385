// Fast 64-bit hashes. Stored files depend on their values: a change needs new format versions.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace base {

// Extends `hash` by `value`, with a folded 128-bit product. The order of values matters.
inline uint64_t HashCombine(uint64_t hash, uint64_t value) {
  __uint128_t product =
      static_cast<__uint128_t>((hash * 0x9e3779b97f4a7c15ULL) ^ (value + 0x2545f4914f6cdd1dULL)) *
      0xd6e8feb86659fd93ULL;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

inline uint64_t HashBytes(std::string_view text) {
  uint64_t hash = text.size(), piece;
  for (; text.size() >= 8; text.remove_prefix(8)) {
    std::memcpy(&piece, text.data(), 8);
    hash = HashCombine(hash, piece);
  }
  piece = 0;
  for (char c : text) piece = piece << 8 | static_cast<unsigned char>(c);
  return HashCombine(hash, piece);
}

}  // namespace base
