#include "moses_ext/decoder/native/tables/encoding.hh"

#include <algorithm>
#include <cmath>

#include "phrase_tables/native/table_line.hh"

namespace decoder {
namespace {

constexpr size_t kMaxPhraseWords = 255, kMaxFieldBytes = 65535;
constexpr size_t kNotFound = std::string_view::npos;

template <class T>
void Put(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
std::string_view BytesOf(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

size_t CountWords(std::string_view phrase) { return Phrase(phrase).size(); }

void CheckWords(std::string_view phrase, size_t factors, std::string_view delimiter, size_t line) {
  bool has_delimiter = !delimiter.empty() && phrase.find(delimiter) != kNotFound;
  if (factors <= 1 && !has_delimiter && phrase.find('[') == kNotFound) return;
  base::ForEachWord(phrase, [&](std::string_view word) {
    if (word.size() > 1 && word.front() == '[' && word.back() == ']') {
      throw base::InputError(base::Quote(word) +
                                 " is a non-terminal of a syntax model, which the embedded decoder "
                                 "does not support; use the moses backend",
                             line);
    }
    size_t found = 1, start = 0;
    bool has_empty_factor = false;
    for (size_t at; has_delimiter && (at = word.find(delimiter, start)) != kNotFound; ++found) {
      has_empty_factor |= at == start;
      start = at + delimiter.size();
    }
    if (has_empty_factor || start == word.size()) {
      throw base::InputError(
          base::Quote(word) + " has an empty factor; escape the delimiter in words", line);
    }
    if (found != factors) {
      throw base::InputError(base::Quote(word) + " has " + std::to_string(found) +
                                 " factors, but input-factor or output-factor names " +
                                 std::to_string(factors) + "; make them agree",
                             line);
    }
  });
}

void CheckSparse(std::string_view field, size_t line) {
  for (std::string_view rest = field; !rest.empty();) {
    base::TakeUntil(rest, ' ');
    float value;
    if (!base::ParseNumber(base::TakeUntil(rest, ' '), value) || !std::isfinite(value)) {
      throw base::InputError(
          "expected sparse features as 'name value name value', not " + base::Quote(field), line);
    }
  }
}

void EncodeEntry(std::string_view text, size_t line, const TableFormat& format,
                 std::vector<double>& scores, std::string& out) {
  tables::TableLine fields(text);
  bool has_target = format.target_factors > 0;
  std::string_view source = fields[tables::kSource];
  std::string_view target = has_target ? fields[tables::kTarget] : "";
  if (fields.size < (has_target ? 3 : 2)) {
    throw base::InputError("expected 'source ||| target ||| scores', not " + base::Quote(text),
                           line);
  }
  CheckWords(source, format.source_factors, format.delimiter, line);
  CheckWords(target, format.target_factors, format.delimiter, line);
  size_t source_length = CountWords(source), target_length = CountWords(target);
  std::string_view links = fields[tables::kAlignment], sparse = fields[tables::kSparse];
  if (std::max(source_length, target_length) > kMaxPhraseWords ||
      std::max({target.size(), links.size(), sparse.size()}) > kMaxFieldBytes) {
    throw base::InputError("a phrase may have 255 words and 65,535 bytes; remove the entry", line);
  }
  scores.clear();
  tables::ParseNumbers(fields[has_target ? tables::kScores : tables::kTarget], line, scores);
  if (scores.size() != format.scores) {
    throw base::InputError("has " + std::to_string(scores.size()) +
                               " scores, but num-features is " + std::to_string(format.scores) +
                               "; make them agree",
                           line);
  }
  Put<uint16_t>(out, target.size());
  Put<uint16_t>(out, CountWords(links) | (sparse.empty() ? 0 : kHasSparse));
  for (double score : scores) {
    if (score < 0) {
      throw base::InputError("a score is negative; give probabilities, not logs", line);
    }
    Put<float>(out, std::clamp(std::log(static_cast<float>(score)), kLowestScore, -kLowestScore));
  }
  tables::ForEachLink(links, source_length, target_length, line, [&](size_t from, size_t to) {
    Put<uint8_t>(out, from);
    Put<uint8_t>(out, to);
  });
  out.append(target);
  if (sparse.empty()) return;
  CheckSparse(sparse, line);
  Put<uint16_t>(out, sparse.size());
  out.append(sparse);
}

// In a sorted table, most starts of a phrase are those of the phrase before it too.
void AddPrefixes(std::string_view source, std::string_view previous, EncodedBlock& out) {
  for (size_t end = 0; (end = source.find(' ', end)) != kNotFound; ++end) {
    bool is_new = previous.substr(0, end + 1) != source.substr(0, end + 1);
    if (is_new) out.prefixes.push_back(PrefixHash(source.substr(0, end)));
  }
}

}  // namespace

PhraseFilter::PhraseFilter(const std::vector<std::string>& sentences, size_t max_length) {
  constexpr size_t kBitsPerPhrase = 64, kUsualLength = 10;
  size_t words = 0;
  for (const std::string& sentence : sentences) words += CountWords(sentence);
  max_length = std::min(max_length, kMaxPhraseWords);
  bits_.resize(kBitsPerPhrase * words * std::min(max_length, kUsualLength) + 1);
  for (const std::string& sentence : sentences) {
    std::vector<std::string_view> split = base::SplitWords(sentence);
    for (size_t first = 0; first < split.size(); ++first) {
      for (size_t last = first; last < std::min(split.size(), first + max_length); ++last) {
        size_t bytes = split[last].data() + split[last].size() - split[first].data();
        bits_[base::HashBytes({split[first].data(), bytes}) % bits_.size()] = true;
      }
    }
  }
}

EncodedBlock EncodeBlock(std::string_view block, size_t first_line, const TableFormat& format,
                         const PhraseFilter* filter) {
  EncodedBlock out;
  std::vector<double> scores;
  std::string_view previous;
  bool keep = false;
  uint32_t count = 0;
  size_t line = first_line - 1;
  base::ForEachLine(block, [&](std::string_view text) {
    ++line;
    if (text.empty()) return;
    size_t bars = text.find("|||");
    // Encoding an odd line finds what is wrong with it, and the first line shows a wrong format.
    if (bars == kNotFound || line == first_line) {
      std::string unused;
      EncodeEntry(text, line, format, scores, unused);
    }
    std::string_view source = text.substr(0, bars);
    if (!source.empty() && source.back() == ' ') source.remove_suffix(1);
    // Moses takes a no-break space for a word. Our input never has one, so the entry is of no use.
    if (source.empty()) return;
    if (source != previous) {
      if (format.with_prefixes) AddPrefixes(source, previous, out);
      previous = source;
      uint64_t hash = base::HashBytes(source);
      keep = !filter || filter->MayContain(hash);
      if (!keep) return;
      out.index.emplace_back(hash, out.runs.size());
      out.max_source_length = std::max(out.max_source_length, CountWords(source));
      Put<uint32_t>(out.runs, count = 0);
    }
    if (!keep) return;
    EncodeEntry(text, line, format, scores, out.runs);
    std::memcpy(&out.runs[out.index.back().second], &++count, sizeof count);
  });
  return out;
}

void ImageBuilder::Append(const EncodedBlock& block) {
  for (auto [hash, offset] : block.index) index_.emplace_back(hash, shape.runs_bytes + offset);
  for (uint64_t hash : block.prefixes) index_.emplace_back(hash, 0);
  shape.runs_bytes += block.runs.size();
  shape.max_source_length = std::max(shape.max_source_length, block.max_source_length);
  AddToChecksums(block.runs);
}

void ImageBuilder::AddToChecksums(std::string_view bytes) {
  while (with_checksums_ && !bytes.empty()) {
    std::string_view piece = bytes.substr(0, kPageBytes - open_page_.size());
    bytes.remove_prefix(piece.size());
    open_page_.append(piece);
    if (open_page_.size() < kPageBytes) return;
    checksums_.push_back(PageChecksum(checksums_.size(), open_page_));
    open_page_.clear();
  }
}

std::string ImageBuilder::Finish() {
  std::sort(index_.begin(), index_.end());
  index_.erase(std::unique(index_.begin(), index_.end()), index_.end());
  std::string rest(-shape.runs_bytes % alignof(IndexEntry), '\0');
  shape.runs_bytes += rest.size();
  shape.index_size = index_.size();
  rest.reserve(BytesOf(index_).size() * 1.01 + BytesOf(checksums_).size() + kPageBytes);
  rest.append(BytesOf(index_));
  index_ = std::vector<IndexEntry>();
  AddToChecksums(rest);
  if (!open_page_.empty()) checksums_.push_back(PageChecksum(checksums_.size(), open_page_));
  shape.checksums = checksums_.size();
  rest.append(BytesOf(checksums_));
  return rest;
}

}  // namespace decoder
