#include "phrase_tables/binary/native/compact_writer.hh"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "phrase_tables/binary/native/compact_parts.hh"
#include "phrase_tables/binary/native/hashes.hh"
#include "phrase_tables/binary/native/perfect_hash.hh"
#include "phrase_tables/binary/native/table.hh"

namespace binary {
namespace {

// Moses's own tool keeps 16 bits of a fingerprint, so it finds one absent phrase in 65,536.
constexpr uint64_t kOrderBits = 10, kFingerprintBits = 30;
constexpr float kLowestLog = -100;
constexpr size_t kLongestWithLinks = 255;  // A position of a link has one byte.

// Packs numbers in Simple-9 coding, each word as full as they allow.
void AppendSimple9(const std::vector<uint64_t>& numbers, std::vector<uint32_t>& words) {
  for (auto next = numbers.begin(); next != numbers.end();) {
    auto fits = [&](size_t count) {
      auto is_narrow = [&](uint64_t number) { return number >> (kPayloadBits / count) == 0; };
      return count <= static_cast<size_t>(numbers.end() - next) &&
             std::all_of(next, next + count, is_narrow);
    };
    uint32_t type = kDensestType;
    while (type > 0 && !fits(kNumbersByType[type])) --type;
    if (type == 0) throw base::InputError("a phrase has too many translations; prune the table");
    size_t count = kNumbersByType[type], width = kPayloadBits / count;
    uint32_t word = type << kPayloadBits;
    while (count > 0) word |= *next++ << (--count * width);
    words.push_back(word);
  }
}

}  // namespace

void HuffmanWriter::Count(std::string_view symbol) {
  base::WordId id = symbols_.Add(symbol);
  counts_.resize(symbols_.size());
  ++counts_[id];
}

// The leaves wait in sorted order, and joined nodes arise in sorted order (van Leeuwen 1976).
std::vector<uint8_t> HuffmanWriter::OptimalLengths() const {
  size_t leaves = counts_.size();
  std::vector<size_t> sorted(leaves), parents(2 * leaves - 1);
  std::iota(sorted.begin(), sorted.end(), 0);
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](size_t a, size_t b) { return counts_[a] < counts_[b]; });
  std::vector<uint64_t> weights = counts_;
  size_t next_leaf = 0, next_joined = leaves;
  auto take_lightest = [&] {
    bool has_joined = next_joined < weights.size();
    bool is_leaf =
        next_leaf < leaves && (!has_joined || weights[sorted[next_leaf]] <= weights[next_joined]);
    return is_leaf ? sorted[next_leaf++] : next_joined++;
  };
  while (weights.size() < parents.size()) {
    size_t one = take_lightest(), other = take_lightest();
    parents[one] = parents[other] = weights.size();
    weights.push_back(weights[one] + weights[other]);
  }
  std::vector<uint8_t> depths(parents.size());
  for (size_t node = parents.size() - 1; node-- > 0;) depths[node] = depths[parents[node]] + 1;
  depths.resize(leaves);
  return depths;
}

void HuffmanWriter::Build(size_t least_bits, std::string& out) {
  lengths_ = OptimalLengths();
  for (uint8_t& length : lengths_) length = std::max<size_t>(length, least_bits);
  size_t longest = *std::max_element(lengths_.begin(), lengths_.end());
  std::vector<uint64_t> of_length(longest + 1), first_codes(longest + 1),
      first_symbols(longest + 1);
  for (uint8_t length : lengths_) ++of_length[length];
  std::partial_sum(of_length.begin(), of_length.end() - 1, first_symbols.begin() + 1);
  // The longest code words get the lowest numbers.
  for (size_t length = longest - 1; length > 0; --length) {
    first_codes[length] = (first_codes[length + 1] + of_length[length + 1] + 1) / 2;
  }
  std::vector<base::WordId> ordered(lengths_.size());
  std::vector<uint64_t> used(longest + 1);
  for (base::WordId id = 0; id < lengths_.size(); ++id) {
    size_t length = lengths_[id], rank = used[length]++;
    ordered[first_symbols[length] + rank] = id;
    codes_.push_back(first_codes[length] + rank);
  }
  Put<uint64_t>(out, ordered.size());
  for (base::WordId id : ordered) out.append(symbols_[id]);
  PutVector<uint64_t>(out, first_codes);
  PutVector<uint64_t>(out, first_symbols);
}

void HuffmanWriter::Encode(std::string_view symbol, BitString& bits) const {
  base::WordId id = symbols_.Find(symbol);
  if (id == base::kNoWord) throw base::InputError("changed while it was being read; try again");
  for (size_t bit = lengths_[id]; bit-- > 0;) bits.Append(codes_[id] >> bit, 1);
}

void StringListWriter::Add(std::string_view text) {
  starts_.push_back(text_.size());
  text_.append(text);
}

void StringListWriter::Write(bool is_sorted, size_t position_bytes, std::string& out) const {
  std::vector<uint32_t> words, group_starts;
  for (size_t first = 0; first < starts_.size(); first += kGroupSize) {
    group_starts.push_back(words.size());
    uint64_t high = starts_[first] / kHasMore;
    words.push_back(starts_[first] % kHasMore | (high > 0 ? kHasMore : 0));
    if (high > 0) words.push_back(high);
    std::vector<uint64_t> differences;
    for (size_t i = first + 1; i < std::min(first + kGroupSize, starts_.size()); ++i) {
      differences.push_back(starts_[i] - starts_[i - 1]);
    }
    AppendSimple9(differences, words);
  }
  Put<uint8_t>(out, is_sorted);
  Put<uint8_t>(out, true);  // The list is finished.
  Put<uint64_t>(out, starts_.size());
  out.append(BytesOf(starts_.back()).substr(0, position_bytes));
  PutVector<uint64_t>(out, words);
  PutVector<uint64_t>(out, group_starts);
  Put<uint64_t>(out, text_.size());
  out.append(text_);
}

void KeyIndexWriter::Add(std::string key) {
  if (open_block_.size() == size_t{1} << kOrderBits) CloseBlock();
  open_block_.push_back(std::move(key));
  ++size_;
}

void KeyIndexWriter::CloseBlock() {
  first_keys_.Add(open_block_[0]);
  block_starts_.push_back(sizeof(uint64_t) + blocks_.size());
  std::vector<size_t> key_of_slot = WritePerfectHash(open_block_, blocks_);
  BitString packed;
  for (size_t key : key_of_slot) {
    packed.Append(key, kOrderBits);
    packed.Append(Murmur32(open_block_[key], kFingerprintSeed), kFingerprintBits);
  }
  // For an absent key, Moses may read the slot after the last.
  packed.Append(0, kOrderBits + kFingerprintBits);
  Put<uint64_t>(blocks_, open_block_.size());
  PutVector<uint64_t>(blocks_, packed.bytes());
  open_block_.clear();
}

void KeyIndexWriter::Write(std::string& out) {
  CloseBlock();
  Put(out, kOrderBits);
  Put(out, kFingerprintBits);
  Put<uint64_t>(out, sizeof(uint64_t) + blocks_.size());
  out.append(blocks_);
  first_keys_.Write(true, sizeof(uint64_t), out);
  PutVector<uint64_t>(out, block_starts_);
  Put(out, size_);
}

CompactWriter::CompactWriter(bool is_reordering, size_t scores)
    : is_reordering_(is_reordering), score_codes_(scores) {
  words_.Add("__SPECIAL_STOP_SYMBOL__");  // This is Moses's name for kEndOfWords.
}

template <class Visit>
void CompactWriter::ForEachSymbol(const tables::Entry& entry, Visit&& visit) {
  using namespace tables;
  if (!is_reordering_) {
    base::ForEachWord(entry[kTarget],
                      [&](std::string_view word) { visit(word_code_, BytesOf(words_.Add(word))); });
    visit(word_code_, BytesOf(kEndOfWords));
  }
  for (size_t column = 0; column < score_codes_.size(); ++column) {
    float log = std::max<float>(std::log(entry.scores.at(column)), kLowestLog);
    visit(score_codes_[column], BytesOf(log));
  }
  if (is_reordering_) return;
  ForEachLink(entry[kAlignment], CountWords(entry[kSource]), CountWords(entry[kTarget]),
              entry.number, [&](size_t source, size_t target) {
                visit(link_code_, BytesOf(static_cast<uint16_t>(target << 8 | source)));
              });
  visit(link_code_, BytesOf(kEndOfLinks));
}

void CompactWriter::Count(std::string_view block, size_t first_line) {
  using namespace tables;
  ForEachEntry(block, first_line, [&](std::string_view line, size_t number) {
    Entry entry(line, number);
    if (!entry[kSparse].empty()) entry.Fail("a compact table cannot hold sparse features");
    if (*std::min_element(entry.scores.begin(), entry.scores.end()) < 0) {
      entry.Fail("a score is negative; give probabilities, not logs");
    }
    if (std::max(CountWords(entry[kSource]), CountWords(entry[kTarget])) > kLongestWithLinks) {
      entry.Fail("a phrase of a compact table may have 255 words; remove the line");
    }
    longest_ = std::max(longest_, CountWords(entry[kSource]));
    ForEachSymbol(entry, [](HuffmanWriter& code, std::string_view symbol) { code.Count(symbol); });
  });
}

void CompactWriter::BuildCodes() {
  if (is_reordering_) {
    Put<uint64_t>(codes_, score_codes_.size());
  } else {
    Put<uint32_t>(codes_, kPlain);
    Put<uint64_t>(codes_, score_codes_.size());
    Put<uint8_t>(codes_, true);  // There are links.
    Put<uint64_t>(codes_, 0);    // No entry refers to the rank of another.
    Put<uint64_t>(codes_, longest_);
    StringListWriter words;
    for (base::WordId id = 0; id < words_.size(); ++id) words.Add(words_[id]);
    words.Write(false, sizeof(uint32_t), codes_);
    // Moses takes a last entry of kPaddingBits or fewer for padding. Beside its end of words, an
    // entry has at least a bit for each score and one for its end of links.
    size_t other_bits = std::min(score_codes_.size() + 1, kPaddingBits);
    word_code_.Build(kPaddingBits + 1 - other_bits, codes_);
  }
  Put<uint8_t>(codes_, true);  // Each column has its own code.
  for (HuffmanWriter& code : score_codes_) code.Build(1, codes_);
  if (!is_reordering_) link_code_.Build(1, codes_);
}

void CompactWriter::Encode(std::string_view block, size_t first_line) {
  using namespace tables;
  if (codes_.empty()) BuildCodes();
  std::string key;
  ForEachEntry(block, first_line, [&](std::string_view line, size_t number) {
    Entry entry(line, number);
    key.assign(entry[kSource]).append(kKeyEnd);
    if (is_reordering_) key.append(entry[kTarget]).append(kKeyEnd);
    if (key != key_) {
      CloseKey();
      key_ = key;
    } else if (is_reordering_) {
      bits_ = {};  // As in a text table, a pair's last line counts.
    }
    ForEachSymbol(
        entry, [&](HuffmanWriter& code, std::string_view symbol) { code.Encode(symbol, bits_); });
  });
}

void CompactWriter::CloseKey() {
  if (!key_) return;
  index_.Add(*key_);
  entries_.Add(bits_.bytes());
  bits_ = {};
}

std::string CompactWriter::Finish() {
  if (!key_) throw base::InputError("the table is empty; check the file");
  CloseKey();
  std::string file;
  index_.Write(file);
  file.append(codes_);
  entries_.Write(false, sizeof(uint64_t), file);
  return file;
}

}  // namespace binary
