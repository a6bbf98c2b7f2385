#include "moses_ext/decoder/native/tables/table_image.hh"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <new>

#include "moses_base/native/hash.hh"
#include "phrase_tables/native/table_line.hh"

namespace decoder {
namespace {

constexpr size_t kMaxPhraseWords = 255, kMaxTargetBytes = 65535;
const std::string kUseMoses =
    ", which the embedded decoder does not support; use the moses backend";

template <class T>
void Put(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string_view Take(std::string_view& data, size_t bytes) {
  if (bytes > data.size()) {
    throw base::InputError("a table's .index file is damaged; delete it and index the table again");
  }
  std::string_view head = data.substr(0, bytes);
  data.remove_prefix(bytes);
  return head;
}

template <class T>
T Get(std::string_view& data) {
  T value;
  std::memcpy(&value, Take(data, sizeof value).data(), sizeof value);
  return value;
}

size_t CountWords(std::string_view phrase) {
  return phrase.empty() ? 0 : 1 + std::count(phrase.begin(), phrase.end(), ' ');
}

void RequirePlainWords(std::string_view phrase, size_t line) {
  if (phrase.find('|') != std::string_view::npos) {
    throw base::InputError(base::Quote(phrase) + " has factors" + kUseMoses, line);
  }
  if (phrase.find('[') == std::string_view::npos) return;
  base::ForEachWord(phrase, [&](std::string_view word) {
    if (word.size() > 1 && word.front() == '[' && word.back() == ']') {
      throw base::InputError(base::Quote(word) + " is a non-terminal of a syntax model" + kUseMoses,
                             line);
    }
  });
}

void EncodeEntry(std::string_view text, size_t line, TableFormat format,
                 std::vector<double>& scores, std::string& out) {
  tables::TableLine fields(text);
  std::string_view source = fields[tables::kSource];
  std::string_view target = format.has_target ? fields[tables::kTarget] : "";
  if (source.empty() || fields.size < (format.has_target ? 3 : 2)) {
    throw base::InputError("expected 'source ||| target ||| scores', not " + base::Quote(text),
                           line);
  }
  RequirePlainWords(source, line);
  RequirePlainWords(target, line);
  if (!fields[tables::kSparse].empty()) {
    throw base::InputError("the entry has sparse features" + kUseMoses, line);
  }
  size_t source_length = CountWords(source), target_length = CountWords(target);
  std::string_view links = fields[tables::kAlignment];
  if (std::max(source_length, target_length) > kMaxPhraseWords ||
      std::max(target.size(), links.size()) > kMaxTargetBytes) {
    throw base::InputError("a phrase may have 255 words and 65,535 bytes; remove the entry", line);
  }
  scores.clear();
  tables::ParseNumbers(fields[format.has_target ? tables::kScores : tables::kTarget], line, scores);
  if (scores.size() != format.scores) {
    throw base::InputError("has " + std::to_string(scores.size()) +
                               " scores, but num-features is " + std::to_string(format.scores) +
                               "; make them agree",
                           line);
  }
  Put<uint16_t>(out, target.size());
  Put<uint16_t>(out, CountWords(links));
  for (double score : scores) {
    if (score < 0)
      throw base::InputError("a score is negative; give probabilities, not logs", line);
    Put<float>(out, std::clamp(std::log(static_cast<float>(score)), kLowestScore, -kLowestScore));
  }
  tables::ForEachLink(links, source_length, target_length, line, [&](size_t from, size_t to) {
    Put<uint8_t>(out, from);
    Put<uint8_t>(out, to);
  });
  out.append(target);
}

}  // namespace

PhraseFilter::PhraseFilter(const std::vector<std::string>& sentences, size_t max_length) {
  size_t words = 0;
  for (const std::string& sentence : sentences) words += CountWords(sentence);
  max_length = std::min(max_length, kMaxPhraseWords);
  bits_.resize(64 * words * std::min<size_t>(max_length, 10) + 1);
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

EncodedBlock EncodeBlock(std::string_view block, size_t first_line, TableFormat format,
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
    size_t bar = text.find('|');
    std::string_view source = text.substr(0, bar);
    if (!source.empty() && source.back() == ' ') source.remove_suffix(1);
    // Encoding an odd line finds what is wrong with it; the first shows a wrong format.
    bool odd = source.empty() || bar == std::string_view::npos || text.compare(bar, 3, "|||") != 0;
    if (odd || line == first_line) {
      std::string unused;
      EncodeEntry(text, line, format, scores, unused);
    }
    if (source != previous) {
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

TableImage::TableImage(int descriptor, size_t runs_bytes, size_t index_size, size_t scores,
                       size_t max_source_length)
    : index_size_(index_size), scores_(scores), max_source_length_(max_source_length) {
  if (index_size == 0) return;
  size_t bytes = runs_bytes + index_size * sizeof(IndexEntry);
  void* start = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, descriptor, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  madvise(start, bytes, MADV_RANDOM);
  mapped_ = {static_cast<const char*>(start), bytes};
  runs_ = mapped_.substr(0, runs_bytes);
  index_ = reinterpret_cast<const IndexEntry*>(mapped_.data() + runs_bytes);
}

TableImage::~TableImage() {
  if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
}

std::vector<TableEntry> TableImage::Find(uint64_t source_hash) const {
  std::vector<TableEntry> entries;
  if (index_size_ == 0) return entries;
  // Hashes are uniform, so the search starts at the expected place and touches few pages.
  size_t low = static_cast<__uint128_t>(source_hash) * index_size_ >> 64, high = low;
  for (size_t step = 64; low > 0 && index_[low].first >= source_hash; step *= 2) {
    low -= std::min(low, step);
  }
  for (size_t step = 64; high < index_size_ && index_[high].first < source_hash; step *= 2) {
    high = std::min(index_size_, high + step);
  }
  for (const IndexEntry* run =
           std::lower_bound(index_ + low, index_ + high, IndexEntry(source_hash, 0));
       run < index_ + index_size_ && run->first == source_hash; ++run) {
    std::string_view data = runs_;
    Take(data, run->second);
    for (uint32_t left = Get<uint32_t>(data); left > 0; --left) {
      size_t target_bytes = Get<uint16_t>(data), links = Get<uint16_t>(data);
      TableEntry& entry = entries.emplace_back();
      entry.scores = Take(data, scores_ * sizeof(float)).data();
      entry.links = Take(data, 2 * links);
      entry.target = Take(data, target_bytes);
    }
  }
  return entries;
}

}  // namespace decoder
