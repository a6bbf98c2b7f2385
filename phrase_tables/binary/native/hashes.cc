#include "phrase_tables/binary/native/hashes.hh"

#include <algorithm>
#include <cstring>

namespace binary {
namespace {

// Removes the first bytes of `text`, and returns them as a number. Missing bytes count as 0.
template <class Number>
Number TakeNumber(std::string_view& text) {
  Number number = 0;
  size_t size = std::min(text.size(), sizeof number);
  if (size > 0) std::memcpy(&number, text.data(), size);
  text.remove_prefix(size);
  return number;
}

uint32_t RotateLeft(uint32_t value, int bits) { return value << bits | value >> (32 - bits); }

void MixJenkins(std::array<uint32_t, 3>& state) {
  constexpr int kShifts[3][3] = {{13, 8, 13}, {12, 16, 5}, {3, 10, 15}};
  auto& [a, b, c] = state;
  for (const auto& shifts : kShifts) {
    a = (a - b - c) ^ (c >> shifts[0]);
    b = (b - c - a) ^ (a << shifts[1]);
    c = (c - a - b) ^ (b >> shifts[2]);
  }
}

}  // namespace

uint64_t Murmur64(std::string_view key) {
  constexpr uint64_t kFactor = 0xc6a4a7935bd1e995;
  auto fold = [](uint64_t value) { return value ^ value >> 47; };
  uint64_t hash = key.size() * kFactor;
  while (key.size() >= sizeof(uint64_t)) {
    hash = (hash ^ fold(TakeNumber<uint64_t>(key) * kFactor) * kFactor) * kFactor;
  }
  if (!key.empty()) hash = (hash ^ TakeNumber<uint64_t>(key)) * kFactor;
  return fold(fold(hash) * kFactor);
}

uint32_t Murmur32(std::string_view key, uint32_t seed) {
  auto scrambled = [](uint32_t piece) { return RotateLeft(piece * 0xcc9e2d51, 15) * 0x1b873593; };
  uint32_t hash = seed, length = key.size();
  while (key.size() >= sizeof(uint32_t)) {
    hash = RotateLeft(hash ^ scrambled(TakeNumber<uint32_t>(key)), 13) * 5 + 0xe6546b64;
  }
  hash ^= scrambled(TakeNumber<uint32_t>(key)) ^ length;
  hash = (hash ^ hash >> 16) * 0x85ebca6b;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35;
  return hash ^ hash >> 16;
}

std::array<uint32_t, 3> Jenkins(std::string_view key, uint32_t seed) {
  constexpr uint32_t kGoldenRatio = 0x9e3779b9;
  std::array<uint32_t, 3> state{kGoldenRatio, kGoldenRatio, seed};
  uint32_t length = key.size();
  while (key.size() >= sizeof state) {
    for (uint32_t& word : state) word += TakeNumber<uint32_t>(key);
    MixJenkins(state);
  }
  state[0] += TakeNumber<uint32_t>(key);
  state[1] += TakeNumber<uint32_t>(key);
  state[2] += (TakeNumber<uint32_t>(key) << 8) + length;
  MixJenkins(state);
  return state;
}

}  // namespace binary
