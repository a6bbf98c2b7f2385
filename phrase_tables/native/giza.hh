// GIZA++'s A3.final files. A pair takes three lines:
//   # Sentence pair (1) source length 2 target length 3 alignment score : 1e-05
//   das kleine haus
//   NULL ({ 2 }) the ({ 1 }) house ({ 3 })
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "phrase_tables/native/alignments.hh"

namespace tables {

class GizaReader {
 public:
  // Takes a block read in "fields" mode.
  void Add(std::string_view block);
  // The number of pairs whose words with braces are those of `text`. Tells the two sides apart.
  size_t Matches(const Sentences& text) const;
  // True if both files have their braces on the same side, so they are not two directions.
  bool SameDirection(const GizaReader& other) const;
  // Hands over the links, with the side that has the braces as their source.
  Alignments Finish();

 private:
  void ReadHeader(std::string_view line) const;
  void ReadLinks(std::string_view line);

  Alignments alignments_;
  std::vector<uint64_t> braced_hashes_, plain_hashes_;  // Of each pair's words.
  size_t line_ = 0;
  size_t filled_ = 0;  // The lines that belong to pairs.
  size_t plain_length_ = 0;
};

}  // namespace tables
