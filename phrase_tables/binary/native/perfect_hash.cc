#include "phrase_tables/binary/native/perfect_hash.hh"

#include "phrase_tables/binary/native/hashes.hh"

namespace binary {
namespace {

constexpr std::string_view kAlgorithmName("chd\0", 4);
constexpr uint32_t kDisplacingAlgorithm = 7, kJenkinsHash = 0;  // These are CMPH's numbers.
constexpr size_t kWordBits = 32;

}  // namespace

void PerfectHash::SplitList::Read(Cursor& packed) {
  Require(low_bits < kWordBits);
  Cursor vector(packed.ReadVector<uint32_t, char>().bytes);
  uint64_t ones = vector.Read<uint32_t>(), zeros = vector.Read<uint32_t>();
  highs = vector.Take((ones + zeros + kWordBits - 1) / kWordBits, sizeof(uint32_t));
  lows = packed.Take((uint64_t{size} * low_bits + kWordBits - 1) / kWordBits, sizeof(uint32_t));
}

uint64_t PerfectHash::SplitList::PositionOfOne(size_t ones_before) const {
  Numbers<uint32_t> words{highs};
  size_t index = 0;
  for (size_t ones; (ones = __builtin_popcount(words[index])) <= ones_before; ++index) {
    ones_before -= ones;
  }
  uint32_t word = words[index];
  for (; ones_before > 0; --ones_before) word &= word - 1;  // This clears the lowest 1.
  return index * kWordBits + __builtin_ctz(word);
}

PerfectHash::PerfectHash(Cursor& file) {
  Require(file.Take(kAlgorithmName.size()) == kAlgorithmName);
  file.Read<uint32_t>();  // The number of keys.
  Cursor function(file.ReadVector<uint32_t, char>().bytes);
  Require(function.Read<uint32_t>() == kDisplacingAlgorithm);
  Require(function.Read<uint32_t>() == kJenkinsHash);
  seed_ = function.Read<uint32_t>();
  bins_ = function.Read<uint32_t>();
  buckets_ = function.Read<uint32_t>();
  Require(bins_ > 1 && buckets_ > 0);
  code_ends_.size = function.Read<uint32_t>();
  code_ends_.low_bits = function.Read<uint32_t>();
  function.Read<uint32_t>();  // The length of all codes.
  code_ends_.Read(function);
  codes_ = function.rest();

  Cursor ranks(file.ReadVector<uint32_t, char>().bytes);
  last_empty_bin_ = ranks.Read<uint32_t>();
  empty_bins_.size = ranks.Read<uint32_t>();
  empty_bins_.low_bits = ranks.Read<uint32_t>();
  empty_bins_.Read(ranks);
}

// In this list a 1 stands for a number, and the zeros before it give its high part.
uint64_t PerfectHash::CodeEnd(size_t bucket) const {
  uint64_t high = code_ends_.PositionOfOne(bucket) - bucket;
  return high << code_ends_.low_bits | code_ends_.Low(bucket);
}

uint64_t PerfectHash::Displacement(size_t bucket) const {
  uint64_t start = bucket == 0 ? 0 : CodeEnd(bucket - 1), length = CodeEnd(bucket) - start;
  Require(length < kWordBits);
  uint64_t shorter_codes = (uint64_t{1} << length) - 1;
  return shorter_codes + ReadBits(codes_, start, length);
}

// In this list a 0 stands for a number, and the ones before it give its high part.
uint64_t PerfectHash::EmptyBinsBefore(uint64_t bin) const {
  const SplitList& list = empty_bins_;
  if (bin > last_empty_bin_) return list.size;
  uint64_t high = bin >> list.low_bits, low = bin - (high << list.low_bits);
  uint64_t before = high == 0 ? 0 : list.PositionOfOne(high - 1) + 1 - high;
  auto has_this_high_part = [&](uint64_t index) {
    return index + high >= 8 * list.highs.size() || ReadBits(list.highs, index + high, 1) == 0;
  };
  while (before < list.size && has_this_high_part(before) && list.Low(before) < low) ++before;
  return before;
}

uint64_t PerfectHash::operator()(std::string_view key) const {
  auto [of_bucket, of_start, of_stride] = Jenkins(key, seed_);
  uint64_t displacement = Displacement(of_bucket % buckets_);
  uint64_t start = of_start % bins_, stride = of_stride % (bins_ - 1) + 1;
  uint64_t bin = (start + stride * (displacement % bins_) + displacement / bins_) % bins_;
  return bin - EmptyBinsBefore(bin);
}

}  // namespace binary
