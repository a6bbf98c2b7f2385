// Writing compact tables, with target words in the plain encoding.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "moses_base/native/vocabulary.hh"
#include "phrase_tables/binary/native/output.hh"
#include "phrase_tables/native/entry.hh"

namespace binary {

// Counts symbols of one size, and then gives them a canonical Huffman code.
class HuffmanWriter {
 public:
  void Count(std::string_view symbol);
  // Fixes the code and writes it. No code word will be shorter than `least_bits`.
  void Build(size_t least_bits, std::string& out);
  void Encode(std::string_view symbol, BitString& bits) const;

 private:
  std::vector<uint8_t> OptimalLengths() const;

  base::Vocabulary symbols_;
  std::vector<uint64_t> counts_, codes_;
  std::vector<uint8_t> lengths_;
};

// Collects what a StringList reads.
class StringListWriter {
 public:
  void Add(std::string_view text);
  void Write(bool is_sorted, size_t position_bytes, std::string& out) const;
  size_t size() const { return starts_.size(); }

 private:
  std::vector<uint64_t> starts_;
  std::string text_;
};

// Collects what a KeyIndex reads. The keys must come in rising order.
class KeyIndexWriter {
 public:
  void Add(std::string key);
  void Write(std::string& out);

 private:
  void CloseBlock();

  std::vector<std::string> open_block_;
  StringListWriter first_keys_;
  std::vector<uint64_t> block_starts_;
  std::string blocks_;
  uint64_t size_ = 0;
};

// The blocks of a sorted table must pass twice: through Count, and then through Encode.
class CompactWriter {
 public:
  CompactWriter(bool is_reordering, size_t scores);

  void Count(std::string_view block, size_t first_line);
  void Encode(std::string_view block, size_t first_line);
  // Returns the whole file.
  std::string Finish();

 private:
  // Calls visit(code, symbol) for each symbol of an entry, in the order in which they are stored.
  template <class Visit>
  void ForEachSymbol(const tables::Entry& entry, Visit&& visit);
  void BuildCodes();
  void CloseKey();

  bool is_reordering_;
  size_t longest_ = 0;
  base::Vocabulary words_;
  HuffmanWriter word_code_, link_code_;
  std::vector<HuffmanWriter> score_codes_;
  std::string codes_;  // This is all that stands between the index and the entries.
  std::optional<std::string> key_;
  BitString bits_;  // These are the entries of that key so far.
  KeyIndexWriter index_;
  StringListWriter entries_;
};

}  // namespace binary
