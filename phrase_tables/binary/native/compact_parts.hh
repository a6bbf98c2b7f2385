// The parts that compact phrase and reordering tables are made of (Junczys-Dowmunt 2012).
// Each constructor reads its part from the cursor, and keeps views into the file.
#pragma once

#include <optional>

#include "phrase_tables/binary/native/bytes.hh"

namespace binary {

constexpr std::string_view kKeyEnd = " ||| ";

// The encodings of target words. By rank, a word may be stored as the nth translation of a source
// word. By phrase rank, several words may be stored as the nth translation of a shorter phrase.
enum Encoding : uint32_t { kPlain, kRank, kPhraseRank };

constexpr uint32_t kEndOfWords = 0;
constexpr uint16_t kEndOfLinks = 0xFFFF;
constexpr size_t kPaddingBits = 8;

constexpr size_t kGroupSize = 32;
constexpr uint32_t kHasMore = uint32_t{1} << 31;
constexpr uint32_t kFingerprintSeed = 100000;

// In Simple-9 coding (Anh and Moffat 2005), the top four bits of a word say how many numbers of
// equal width share the other bits. The first number stands highest.
constexpr size_t kPayloadBits = 28;
constexpr size_t kNumbersByType[16] = {0, 1, 2, 3, 4, 5, 7, 9, 14, 28};
constexpr uint32_t kDensestType = 9;

// A list of byte strings. Their starts are stored as differences, in groups.
class StringList {
 public:
  // `position_bytes` is the size of the type in which the list counted its bytes.
  StringList(Cursor& file, size_t position_bytes);

  size_t size() const { return size_; }
  std::string_view operator[](size_t index) const;

 private:
  uint64_t Start(size_t index) const;

  uint64_t size_;
  Numbers<uint32_t> differences_, group_starts_;
  std::string_view text_;
};

// Gives a key its number in the sorted table, without storing the keys. The table is cut into
// blocks, each with its first key, a perfect hash function, and a short fingerprint of every key.
class KeyIndex {
 public:
  explicit KeyIndex(Cursor& file);

  // As in Moses, an absent key is found by mistake when its fingerprint happens to agree.
  std::optional<uint64_t> Find(std::string_view key) const;
  uint64_t size() const { return size_; }

 private:
  uint64_t order_bits_, fingerprint_bits_, size_;
  std::string_view blocks_;
  std::optional<StringList> first_keys_;
  Numbers<uint64_t> block_starts_;
};

class BitStream {
 public:
  explicit BitStream(std::string_view bytes) : bytes_(bytes) {}

  size_t left() const { return 8 * bytes_.size() - position_; }
  bool Read() {
    Require(left() > 0);
    bool bit = bytes_[position_ / 8] >> position_ % 8 & 1;
    ++position_;
    return bit;
  }

 private:
  std::string_view bytes_;
  size_t position_ = 0;
};

// A canonical Huffman code.
template <class Symbol>
class Huffman {
 public:
  explicit Huffman(Cursor& file)
      : symbols_(file.ReadVector<uint64_t, Symbol>()),
        first_codes_(file.ReadVector<uint64_t, uint64_t>()),
        first_symbols_(file.ReadVector<uint64_t, uint64_t>()) {}

  Symbol Read(BitStream& bits) const {
    uint64_t code = bits.Read();
    size_t length = 1;
    for (; code < first_codes_[length]; ++length) code = 2 * code + bits.Read();
    return symbols_[first_symbols_[length] + code - first_codes_[length]];
  }

 private:
  Numbers<Symbol> symbols_;
  Numbers<uint64_t> first_codes_, first_symbols_;  // Both go by the length of a code.
};

// The codes of an entry's scores: one for each column, or one for all. They hold logs.
class ScoreCodes {
 public:
  ScoreCodes(Cursor& file, uint64_t columns);

  void Read(BitStream& bits, std::vector<float>& logs) const;

 private:
  size_t columns_;
  std::vector<Huffman<float>> codes_;
};

}  // namespace binary
