// The published hash functions that Moses's tables are built on.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace binary {

// Austin Appleby's MurmurHash64A, with the seed 0.
uint64_t Murmur64(std::string_view key);
// Austin Appleby's MurmurHash3, in its form for 32 bits.
uint32_t Murmur32(std::string_view key, uint32_t seed);
// Bob Jenkins's hash of 1996, with all three words of its state.
std::array<uint32_t, 3> Jenkins(std::string_view key, uint32_t seed);

}  // namespace binary
