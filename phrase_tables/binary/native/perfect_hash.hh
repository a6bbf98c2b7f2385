// A minimal perfect hash function of the kind "hash, displace and compress" (Belazzougui, Botelho
// and Dietzfelbinger 2009), as the CMPH library stores it.
#pragma once

#include "phrase_tables/binary/native/bytes.hh"

namespace binary {

class PerfectHash {
 public:
  explicit PerfectHash(Cursor& file);

  // Each of the function's n keys gets its own number below n. Any other key gets any number.
  uint64_t operator()(std::string_view key) const;

 private:
  // Two sorted lists are stored as Elias and Fano proposed: the high parts of their numbers as a
  // bit vector, and the low parts side by side.
  struct SplitList {
    void Read(Cursor& packed);
    uint64_t Low(size_t index) const { return ReadBits(lows, index * low_bits, low_bits); }
    uint64_t PositionOfOne(size_t ones_before) const;

    uint32_t size, low_bits;
    std::string_view highs, lows;
  };

  uint64_t CodeEnd(size_t bucket) const;
  uint64_t Displacement(size_t bucket) const;
  uint64_t EmptyBinsBefore(uint64_t bin) const;

  uint32_t seed_, bins_, buckets_, last_empty_bin_;
  SplitList code_ends_, empty_bins_;
  std::string_view codes_;  // The displacement of each bucket, in as few bits as it needs.
};

// Appends such a function for some distinct keys. Returns the index of the key for each number.
std::vector<size_t> WritePerfectHash(const std::vector<std::string>& keys, std::string& out);

}  // namespace binary
