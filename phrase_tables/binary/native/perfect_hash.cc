#include "phrase_tables/binary/native/perfect_hash.hh"

#include <algorithm>
#include <numeric>
#include <optional>

#include "phrase_tables/binary/native/hashes.hh"
#include "phrase_tables/binary/native/output.hh"

namespace binary {
namespace {

constexpr std::string_view kAlgorithmName("chd\0", 4);
constexpr uint32_t kDisplacingAlgorithm = 7, kJenkinsHash = 0;  // These are CMPH's numbers.
constexpr size_t kWordBits = 32;
constexpr size_t kKeysPerBucket = 4, kKeysPerEmptyBin = 4;
constexpr size_t kOnesPerSample = 128;  // CMPH notes the position of every 128th 1 of a vector.
constexpr uint32_t kMostDisplacements = 1 << 16, kMostSeeds = 100;

using Hashes = std::array<uint32_t, 3>;  // These give a key its bucket, its start and its stride.

uint64_t BinOf(const Hashes& hashes, uint64_t displacement, uint64_t bins) {
  uint64_t start = hashes[1] % bins, stride = hashes[2] % (bins - 1) + 1;
  return (start + stride * (displacement % bins) + displacement / bins) % bins;
}

uint32_t FloorLog2(uint32_t number) { return kWordBits - 1 - __builtin_clz(number | 1); }

struct Placement {
  static constexpr size_t kEmpty = SIZE_MAX;

  std::vector<uint32_t> displacements;  // By bucket.
  std::vector<size_t> keys;             // By bin.
};

// Gives each bucket, the fullest first, the least displacement that leads its keys to empty bins.
std::optional<Placement> Place(const std::vector<std::string>& keys, uint32_t seed) {
  size_t buckets = keys.size() / kKeysPerBucket + 1;
  size_t bins = keys.size() + keys.size() / kKeysPerEmptyBin + 2;
  std::vector<Hashes> hashes;
  std::vector<std::vector<size_t>> members(buckets);
  for (size_t key = 0; key < keys.size(); ++key) {
    hashes.push_back(Jenkins(keys[key], seed));
    members[hashes[key][0] % buckets].push_back(key);
  }
  std::vector<size_t> order(buckets);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return members[a].size() > members[b].size(); });
  Placement placed{std::vector<uint32_t>(buckets), std::vector<size_t>(bins, Placement::kEmpty)};
  for (size_t bucket : order) {
    const std::vector<size_t>& own = members[bucket];
    uint32_t& displacement = placed.displacements[bucket];
    auto bin_of = [&](size_t i) -> size_t& {
      return placed.keys[BinOf(hashes[own[i]], displacement, bins)];
    };
    for (size_t done = 0; done < own.size();) {
      if (bin_of(done) == Placement::kEmpty) {
        bin_of(done) = own[done];
        ++done;
        continue;
      }
      while (done > 0) bin_of(--done) = Placement::kEmpty;
      if (++displacement == kMostDisplacements) return std::nullopt;
    }
  }
  return placed;
}

// Writes what SplitList::Read reads. Before its ith 1, the bit vector has zeros_before[i] zeros.
void PutSplitList(const std::vector<uint32_t>& zeros_before, uint32_t zeros,
                  const std::vector<uint32_t>& numbers, uint32_t low_bits, std::string& out) {
  BitString highs, lows;
  std::vector<uint32_t> samples(zeros_before.size() / kOnesPerSample + 1);
  for (size_t one = 0; one < zeros_before.size(); ++one) {
    highs.PadTo(zeros_before[one] + one);
    if (one % kOnesPerSample == 0) samples[one / kOnesPerSample] = highs.size();
    highs.Append(1, 1);
  }
  highs.PadTo(zeros_before.size() + zeros);
  highs.PadToMultipleOf(kWordBits);
  std::string vector;
  Put<uint32_t>(vector, zeros_before.size());
  Put(vector, zeros);
  vector.append(highs.bytes());
  for (uint32_t sample : samples) Put(vector, sample);
  PutVector<uint32_t>(out, vector);
  for (uint32_t number : numbers) lows.Append(number, low_bits);
  lows.PadToMultipleOf(kWordBits);
  out.append(lows.bytes());
}

void PutDisplacements(const std::vector<uint32_t>& displacements, std::string& out) {
  BitString codes;
  std::vector<uint32_t> ends, highs;
  for (uint32_t displacement : displacements) {
    codes.Append(displacement + 1, FloorLog2(displacement + 1));  // The leading 1 is left out.
    ends.push_back(codes.size());
  }
  uint32_t length = codes.size(), low_bits = std::max(1u, FloorLog2(length / ends.size()));
  for (uint32_t end : ends) highs.push_back(end >> low_bits);
  Put<uint32_t>(out, ends.size());
  Put(out, low_bits);
  Put(out, length);
  PutSplitList(highs, length >> low_bits, ends, low_bits, out);
  codes.PadToMultipleOf(kWordBits);
  out.append(codes.bytes());
}

void PutEmptyBins(const std::vector<uint32_t>& bins, std::string& out) {
  uint32_t last = bins.back(), low_bits = std::max(1u, FloorLog2(last / bins.size()));
  std::vector<uint32_t> bins_below;
  for (uint32_t high = 1; high <= last >> low_bits; ++high) {
    bins_below.push_back(std::lower_bound(bins.begin(), bins.end(), high << low_bits) -
                         bins.begin());
  }
  Put(out, last);
  Put<uint32_t>(out, bins.size());
  Put(out, low_bits);
  PutSplitList(bins_below, bins.size(), bins, low_bits, out);
}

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
  Hashes hashes = Jenkins(key, seed_);
  uint64_t bin = BinOf(hashes, Displacement(hashes[0] % buckets_), bins_);
  return bin - EmptyBinsBefore(bin);
}

std::vector<size_t> WritePerfectHash(const std::vector<std::string>& keys, std::string& out) {
  uint32_t seed = 0;
  std::optional<Placement> placed;
  while (!(placed = Place(keys, seed))) {
    // Nearly every seed works, unless two keys are equal.
    if (++seed == kMostSeeds)
      throw base::InputError("a phrase stands in two places; sort the table");
  }
  std::vector<uint32_t> empty_bins;
  std::vector<size_t> key_of_number;
  for (size_t bin = 0; bin < placed->keys.size(); ++bin) {
    if (placed->keys[bin] == Placement::kEmpty) {
      empty_bins.push_back(bin);
    } else {
      key_of_number.push_back(placed->keys[bin]);
    }
  }
  std::string function, ranks;
  for (uint32_t field : {kDisplacingAlgorithm, kJenkinsHash, seed}) Put(function, field);
  Put<uint32_t>(function, placed->keys.size());
  Put<uint32_t>(function, placed->displacements.size());
  PutDisplacements(placed->displacements, function);
  PutEmptyBins(empty_bins, ranks);
  out.append(kAlgorithmName);
  Put<uint32_t>(out, keys.size());
  PutVector<uint32_t>(out, function);
  PutVector<uint32_t>(out, ranks);
  return key_of_number;
}

}  // namespace binary
