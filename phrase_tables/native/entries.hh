// Phrase-table lines as columns of numbers, so that NumPy can do the arithmetic of mixing tables.
// Blocks come from the shared reader in its "fields" mode. Empty lines have no row.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tables {

constexpr size_t kCountsPerEntry = 3;  // Of the target phrase, the source phrase and the pair.

struct Columns {
  std::vector<uint64_t> source, target;  // Hashes of the phrases.
  std::vector<int32_t> source_length, target_length;
  std::vector<float> scores;  // Rows of `score_count`.
  std::vector<float> counts;  // Rows of kCountsPerEntry; 0 where the table has none.
};

// Without `with_scores`, which is quicker, the scores are only counted.
Columns ParseEntries(std::string_view block, size_t first_line, size_t score_count,
                     bool with_scores);

// The lines of the ascending `rows`, as they are. To `keep_numbers`, the others become empty.
std::string SelectEntries(std::string_view block, const int64_t* rows, size_t row_count,
                          bool keep_numbers);

// The lines of the ascending `rows`, with `width` new scores for each. With `invert`, source and
// target change places, in the links too, and the fields after the links are left out.
std::string RewriteEntries(std::string_view block, const int64_t* rows, size_t row_count,
                           const float* scores, size_t width, bool invert);

// The hash of every phrase of the text that has up to `max_length` words.
std::vector<uint64_t> PhraseHashes(std::string_view block, size_t max_length);

// The place of each wanted key among the sorted, distinct `keys`, or -1. It is quickest if the keys
// are spread evenly, as hashes are.
std::vector<int64_t> FindKeys(const uint64_t* keys, size_t size, const uint64_t* wanted,
                              size_t count);

}  // namespace tables
