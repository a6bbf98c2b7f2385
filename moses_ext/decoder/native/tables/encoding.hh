// Turning the lines of a text table into the parts of an image; table_image.hh has the layout.
#pragma once

#include <string>
#include <vector>

#include "moses_ext/decoder/native/tables/table_image.hh"

namespace decoder {

// A PhraseFilter holds a superset of the phrases of some sentences.
class PhraseFilter {
 public:
  PhraseFilter(const std::vector<std::string>& sentences, size_t max_length);
  bool MayContain(uint64_t hash) const { return bits_[hash % bits_.size()]; }

 private:
  std::vector<bool> bits_;
};

struct TableFormat {
  size_t scores;
  size_t source_factors;
  size_t target_factors;  // 0 for a reordering table that is conditioned on the source alone.
  std::string delimiter;  // Between factors.
  bool with_prefixes;     // Whether HasLonger shall work.
};

struct EncodedBlock {
  std::string runs;
  std::vector<IndexEntry> index;  // Offsets count from the start of `runs`.
  std::vector<uint64_t> prefixes;
  size_t max_source_length = 0;
};

// Encodes the lines that `filter`, if any, lets through. The others are only checked in part.
EncodedBlock EncodeBlock(std::string_view block, size_t first_line, const TableFormat& format,
                         const PhraseFilter* filter);

// An ImageBuilder gathers the index and the checksums while its caller writes the file.
class ImageBuilder {
 public:
  explicit ImageBuilder(bool with_checksums) : with_checksums_(with_checksums) {}

  // The caller writes the runs of each block, in order.
  void Append(const EncodedBlock& block);

  // Returns the rest of the image, and completes `shape`.
  std::string Finish();

  ImageShape shape{};

 private:
  void AddToChecksums(std::string_view bytes);

  bool with_checksums_;
  std::vector<IndexEntry> index_;
  std::vector<uint64_t> checksums_;
  std::string open_page_;
};

}  // namespace decoder
