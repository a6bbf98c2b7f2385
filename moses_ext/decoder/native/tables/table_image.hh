// A phrase or reordering table as one memory-mapped file, in the machine's byte order:
//
//   runs   entries of one source phrase: u32 count, then for each entry u16 target bytes,
//          u16 links, f32 log scores, u8 source and u8 target position of each link, target text
//   index  (u64 hash of the source, u64 offset of its run), sorted, aligned to 8 bytes
//
// table_image.py puts a trailer with the version and the sizes behind them.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace decoder {

// Moses's floor for the log of a score.
constexpr float kLowestScore = -100;

using IndexEntry = std::pair<uint64_t, uint64_t>;

// A superset of the phrases of some sentences.
class PhraseFilter {
 public:
  PhraseFilter(const std::vector<std::string>& sentences, size_t max_length);
  bool MayContain(uint64_t hash) const { return bits_[hash % bits_.size()]; }

 private:
  std::vector<bool> bits_;
};

struct TableFormat {
  size_t scores;
  bool has_target;  // False for a reordering table conditioned on the source alone.
};

struct EncodedBlock {
  std::string runs;
  std::vector<IndexEntry> index;  // Offsets count from the start of `runs`.
  size_t max_source_length = 0;
};

// Encodes the lines that `filter`, if any, lets through. The others are only checked in part.
EncodedBlock EncodeBlock(std::string_view block, size_t first_line, TableFormat format,
                         const PhraseFilter* filter);

// Views into the image.
struct TableEntry {
  std::string_view target;
  std::string_view links;
  const char* scores = nullptr;

  float Score(size_t index) const {
    float score;
    std::memcpy(&score, scores + index * sizeof score, sizeof score);
    return score;
  }
};

class TableImage {
 public:
  TableImage(int descriptor, size_t runs_bytes, size_t index_size, size_t scores,
             size_t max_source_length);
  TableImage(const TableImage&) = delete;
  ~TableImage();

  // In the order of the text file.
  std::vector<TableEntry> Find(uint64_t source_hash) const;

  size_t scores() const { return scores_; }
  size_t max_source_length() const { return max_source_length_; }

 private:
  std::string_view mapped_, runs_;
  const IndexEntry* index_ = nullptr;
  size_t index_size_, scores_, max_source_length_;
};

}  // namespace decoder
