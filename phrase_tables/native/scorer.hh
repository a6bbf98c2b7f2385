// From phrase instances to lines of the phrase table and the reordering table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "phrase_tables/native/extract.hh"
#include "phrase_tables/native/smoothing.hh"
#include "phrase_tables/native/word_table.hh"

namespace tables {

// As a word of the sorted vocabularies, it makes ids compare as the lines of a table do.
constexpr std::string_view kSeparatorWord = "|||";

// These options add to the four usual scores, or change them.
struct ScoreOptions {
  Smoothing smoothing = Smoothing::kNone;
  // Each domain gets a score that marks the pairs seen in it. The corpus is cut into parts: part i
  // ends before the sentence pair part_ends[i], and belongs to the domain part_domains[i].
  std::vector<size_t> part_ends, part_domains;
  // The highest count of each bin but the last. Each bin gets a score that marks its pairs.
  std::vector<size_t> count_bins;
};

// What scoring needs to know of the whole corpus.
struct Statistics {
  std::vector<PhraseCounts> targets;  // Target phrases with equal counts share an entry.
  CountOfCounts count_of_counts;      // It stays empty without smoothing.
};

struct ScoredLines {
  std::string phrases, reordering;
  size_t count = 0;
};

// `instances` holds, with their target counts, all instances of each source phrase that it holds
// at all. The lines come in the order of `LC_ALL=C sort`.
ScoredLines ScoreInstances(const AlignedCorpus& corpus, const WordTable& words,
                           const Statistics& statistics, const ScoreOptions& options,
                           const std::vector<Instance>& instances);

}  // namespace tables
