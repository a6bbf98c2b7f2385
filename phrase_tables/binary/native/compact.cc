// Compact phrase tables (.minphr) and reordering tables (.minlexr).
#include <algorithm>
#include <unordered_map>

#include "moses_base/native/text.hh"
#include "phrase_tables/binary/native/compact_parts.hh"
#include "phrase_tables/binary/native/table.hh"

namespace binary {
namespace {

uint32_t BitField(uint32_t symbol, int lowest, int bits) {
  return symbol >> lowest & ((uint32_t{1} << bits) - 1);
}

struct Translation {
  std::vector<uint32_t> words;
  std::vector<float> logs;
  std::vector<std::pair<size_t, size_t>> links;
};

using Translations = std::vector<Translation>;
using Source = std::vector<std::string_view>;
using Decoded = std::unordered_map<std::string, Translations>;

class CompactPhrases : public Table {
 public:
  explicit CompactPhrases(const std::string& path)
      : file_(path), cursor_(file_.bytes()), index_(cursor_) {
    encoding_ = cursor_.Read<uint32_t>();
    Require(encoding_ <= kPhraseRank);
    uint64_t scores = cursor_.Read<uint64_t>();
    bool has_links = cursor_.Read<uint8_t>();
    cursor_.Read<uint64_t>();  // The highest rank that an entry refers to.
    longest_ = std::min<uint64_t>(cursor_.Read<uint64_t>(), kLongestPhrase);
    if (encoding_ == kRank) {
      source_words_.emplace(cursor_, sizeof(uint32_t));
      lexicon_starts_ = cursor_.ReadVector<uint64_t, uint64_t>();
      lexicon_ = cursor_.ReadVector<uint64_t, uint64_t>();
    }
    target_words_.emplace(cursor_, sizeof(uint32_t));
    word_code_.emplace(cursor_);
    score_codes_.emplace(cursor_, scores);
    if (has_links) link_code_.emplace(cursor_);
    entries_.emplace(cursor_, sizeof(uint64_t));
    Require(cursor_.rest().empty() && index_.size() <= entries_->size() + 1);
  }

  void Find(const std::vector<std::string_view>& keys, std::string& lines) const override {
    Decoded decoded;
    for (std::string_view key : keys) {
      Source source = base::SplitWords(key);
      if (source.empty() || source.size() > longest_) continue;
      for (const Translation& translation : Translate(source, decoded)) {
        AppendLine(key, translation, lines);
      }
    }
  }

  void ListWords(std::string& lines) const override {
    for (size_t word = kEndOfWords + 1; word < target_words_->size(); ++word) {
      lines.append((*target_words_)[word]).push_back('\n');
    }
  }

  size_t longest_phrase() const override { return longest_; }

 private:
  void AppendLine(std::string_view source, const Translation& translation,
                  std::string& lines) const {
    std::string target;
    for (uint32_t word : translation.words) AppendWord(target, (*target_words_)[word]);
    lines.append(source).append(" ||| ").append(target).append(" |||");
    for (float log : translation.logs) AppendScore(lines, log, true);
    lines.append(" |||");
    for (auto [i, j] : translation.links) AppendLink(lines, i, j);
    lines.push_back('\n');
  }

  const Translations& Translate(const Source& source, Decoded& decoded) const {
    std::string key;
    for (std::string_view word : source) AppendWord(key, word);
    auto [place, is_new] = decoded.try_emplace(key.append(kKeyEnd));
    Translations& translations = place->second;  // A reference into the map stays valid.
    std::optional<uint64_t> number = is_new ? index_.Find(key) : std::nullopt;
    if (!number || *number >= entries_->size()) return translations;
    BitStream bits((*entries_)[*number]);
    do {
      Translation next;
      if (!ReadTranslation(bits, source, decoded, next)) {
        // The index has found an absent phrase by mistake, and the entry does not fit it.
        translations.clear();
        break;
      }
      translations.push_back(std::move(next));
    } while (bits.left() > kPaddingBits);
    return translations;
  }

  bool ReadTranslation(BitStream& bits, const Source& source, Decoded& decoded,
                       Translation& out) const {
    for (uint32_t symbol; (symbol = word_code_->Read(bits)) != kEndOfWords;) {
      if (encoding_ == kPhraseRank && BitField(symbol, 31, 1) != 0) {
        if (!AppendRankedPhrase(symbol, source, decoded, out)) return false;
      } else if (encoding_ == kRank && BitField(symbol, 30, 2) != 0) {
        if (!AppendRankedWord(symbol, source, out)) return false;
      } else {
        out.words.push_back(symbol);
      }
      Require(out.words.size() <= kLongestPhrase && out.links.size() <= 10 * kLongestPhrase);
    }
    score_codes_->Read(bits, out.logs);
    for (uint16_t link; link_code_ && (link = link_code_->Read(bits)) != kEndOfLinks;) {
      out.links.emplace_back(link & 0xFF, link >> 8);
    }
    std::sort(out.links.begin(), out.links.end());
    out.links.erase(std::unique(out.links.begin(), out.links.end()), out.links.end());
    return std::all_of(out.links.begin(), out.links.end(), [&](auto link) {
      return link.first < source.size() && link.second < out.words.size();
    });
  }

  bool AppendRankedWord(uint32_t symbol, const Source& source, Translation& out) const {
    bool names_position = BitField(symbol, 30, 2) == 1;  // Otherwise it is the target word's own.
    size_t position = names_position ? BitField(symbol, 24, 6) : out.words.size();
    size_t rank = BitField(symbol, 0, names_position ? 24 : 30);
    if (position >= source.size()) return false;
    const StringList& words = *source_words_;
    size_t word =
        PartitionPoint(words.size(), [&](size_t i) { return words[i] < source[position]; });
    if (word >= lexicon_starts_.size() || lexicon_starts_[word] + rank >= lexicon_.size()) {
      return false;
    }
    out.links.emplace_back(position, out.words.size());
    out.words.push_back(lexicon_[lexicon_starts_[word] + rank] >> 32);
    return true;
  }

  bool AppendRankedPhrase(uint32_t symbol, const Source& source, Decoded& decoded,
                          Translation& out) const {
    constexpr int64_t kOffsetBias = 32;
    int64_t size = source.size(), written = out.words.size();
    int64_t begin = written + BitField(symbol, 25, 6) - kOffsetBias;
    int64_t end = size - (BitField(symbol, 19, 6) - kOffsetBias);
    size_t rank = BitField(symbol, 0, 19);
    if (begin < 0 || begin >= end || end > size) return false;
    // If the part is the whole phrase, this gives the translations that are read so far.
    const Translations& of_part =
        Translate(Source(source.begin() + begin, source.begin() + end), decoded);
    if (rank >= of_part.size()) return false;
    for (auto [i, j] : of_part[rank].links) out.links.emplace_back(begin + i, written + j);
    out.words.insert(out.words.end(), of_part[rank].words.begin(), of_part[rank].words.end());
    return true;
  }

  MappedFile file_;
  Cursor cursor_;  // Only the constructor moves it.
  KeyIndex index_;
  uint32_t encoding_;
  size_t longest_;
  std::optional<StringList> source_words_, target_words_, entries_;
  // The lexicon has pairs of a source and a target word, sorted by the first and then by rank.
  Numbers<uint64_t> lexicon_starts_, lexicon_;
  std::optional<Huffman<uint32_t>> word_code_;
  std::optional<ScoreCodes> score_codes_;
  std::optional<Huffman<uint16_t>> link_code_;
};

class CompactReordering : public Table {
 public:
  explicit CompactReordering(const std::string& path)
      : file_(path),
        cursor_(file_.bytes()),
        index_(cursor_),
        score_codes_(cursor_, cursor_.Read<uint64_t>()),
        entries_(cursor_, sizeof(uint64_t)) {
    Require(cursor_.rest().empty() && index_.size() <= entries_.size() + 1);
  }

  void Find(const std::vector<std::string_view>& keys, std::string& lines) const override {
    std::vector<float> logs;
    for (std::string_view key : keys) {
      std::optional<uint64_t> number = index_.Find(std::string(key).append(kKeyEnd));
      if (!number || *number >= entries_.size()) continue;
      BitStream bits(entries_[*number]);
      score_codes_.Read(bits, logs);
      lines.append(key).append(" |||");
      for (float log : logs) AppendScore(lines, log, true);
      lines.push_back('\n');
    }
  }

 private:
  MappedFile file_;
  Cursor cursor_;  // Only the constructor moves it.
  KeyIndex index_;
  ScoreCodes score_codes_;
  StringList entries_;
};

}  // namespace

TablePointer OpenCompactPhrases(const std::string& file) {
  return std::make_unique<CompactPhrases>(file);
}

TablePointer OpenCompactReordering(const std::string& file) {
  return std::make_unique<CompactReordering>(file);
}

}  // namespace binary
