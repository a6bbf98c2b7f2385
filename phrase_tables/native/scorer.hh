// From phrase instances to lines of the phrase table and the reordering table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "phrase_tables/native/extract.hh"
#include "phrase_tables/native/word_table.hh"

namespace tables {

// As a word of the sorted vocabularies, it makes ids compare as the lines of a table do.
constexpr std::string_view kSeparatorWord = "|||";

struct ScoredLines {
  std::string phrases, reordering;
  size_t count = 0;
};

// `instances` holds, with their target counts, all instances of each source phrase that it holds
// at all. The lines come in the order of `LC_ALL=C sort`.
ScoredLines ScoreInstances(const AlignedCorpus& corpus, const WordTable& words,
                           const std::vector<Instance>& instances);

}  // namespace tables
