#include "phrase_tables/binary/native/compact_parts.hh"

#include "phrase_tables/binary/native/hashes.hh"
#include "phrase_tables/binary/native/perfect_hash.hh"
#include "phrase_tables/binary/native/table.hh"

namespace binary {

StringList::StringList(Cursor& file, size_t position_bytes) {
  file.Take(2);  // These flags say whether the list is sorted, and finished.
  size_ = file.Read<uint64_t>();
  file.Take(position_bytes);  // The last start.
  differences_ = file.ReadVector<uint64_t, uint32_t>();
  group_starts_ = file.ReadVector<uint64_t, uint32_t>();
  text_ = file.ReadVector<uint64_t, char>().bytes;
  Require(size_ <= kGroupSize * group_starts_.size());
}

uint64_t StringList::Start(size_t index) const {
  if (index == size_) return text_.size();
  // A group begins with its first start, in pieces of 31 bits.
  size_t at = group_starts_[index / kGroupSize];
  uint64_t start = differences_[at] & ~kHasMore;
  if (differences_[at++] & kHasMore) start |= uint64_t{differences_[at++]} << 31;
  for (size_t left = index % kGroupSize; left > 0;) {
    uint32_t word = differences_[at++];
    size_t numbers = kNumbersByType[word >> kPayloadBits];
    Require(numbers > 0);
    size_t width = kPayloadBits / numbers;
    for (; numbers > 0 && left > 0; --left) {
      start += word >> (--numbers * width) & ((uint32_t{1} << width) - 1);
    }
  }
  return start;
}

std::string_view StringList::operator[](size_t index) const {
  Require(index < size_);
  uint64_t start = Start(index);
  return Cursor(text_, start).Take(Start(index + 1) - start);
}

KeyIndex::KeyIndex(Cursor& file) {
  order_bits_ = file.Read<uint64_t>();
  fingerprint_bits_ = file.Read<uint64_t>();
  Require(order_bits_ <= 32 && fingerprint_bits_ <= 32);
  // Offsets count from here. The first one leads past the blocks.
  blocks_ = file.Take(Cursor(file.rest()).Read<uint64_t>());
  first_keys_.emplace(file, sizeof(uint64_t));
  block_starts_ = file.ReadVector<uint64_t, uint64_t>();
  size_ = file.Read<uint64_t>();
  Require(block_starts_.size() == first_keys_->size());
}

std::optional<uint64_t> KeyIndex::Find(std::string_view key) const {
  size_t blocks_begun =
      PartitionPoint(first_keys_->size(), [&](size_t i) { return (*first_keys_)[i] <= key; });
  if (blocks_begun == 0) return std::nullopt;
  uint64_t block = blocks_begun - 1;
  Cursor cursor(blocks_, block_starts_[block]);
  uint64_t slot = PerfectHash(cursor)(key), slots = cursor.Read<uint64_t>();
  if (slot >= slots) return std::nullopt;
  std::string_view packed = cursor.ReadVector<uint64_t, char>().bytes;
  uint64_t position = slot * (order_bits_ + fingerprint_bits_);
  uint64_t number = (block << order_bits_) + ReadBits(packed, position, order_bits_);
  uint64_t fingerprint = Murmur32(key, kFingerprintSeed) % (uint64_t{1} << fingerprint_bits_);
  bool agrees = fingerprint == ReadBits(packed, position + order_bits_, fingerprint_bits_);
  return agrees && number < size_ ? std::optional(number) : std::nullopt;
}

ScoreCodes::ScoreCodes(Cursor& file, uint64_t columns) : columns_(columns) {
  Require(columns > 0 && columns <= kMostScores);
  size_t codes = file.Read<uint8_t>() ? columns : 1;
  while (codes_.size() < codes) codes_.emplace_back(file);
}

void ScoreCodes::Read(BitStream& bits, std::vector<float>& logs) const {
  logs.resize(columns_);
  for (size_t i = 0; i < columns_; ++i) logs[i] = codes_[i % codes_.size()].Read(bits);
}

}  // namespace binary
