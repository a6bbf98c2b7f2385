// A line's words and word pairs as places in one table: first `words` places for the words, then
// the rest for hashes of the pairs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "moses_ext/selection/native/corpus.hh"

namespace selection {

struct FeatureTable {
  size_t words, size;

  size_t Pair(WordId before, WordId word) const {
    uint64_t hash = base::HashCombine(before, word);
    return words + static_cast<size_t>(__uint128_t{hash} * (size - words) >> 64);
  }

  // How often each place occurs.
  std::vector<float> Count(const Corpus& text) const {
    std::vector<double> by_word(words);  // A float stops counting at 2^24.
    std::vector<float> counts(size);
    for (size_t line = 0; line < text.lines; ++line) {
      if (line % 4096 == 0) base::PollInterrupt();
      WordId before = kBegin;
      for (WordId word : text[line]) {
        by_word[word] += 1;
        counts[Pair(std::exchange(before, word), word)] += 1;
      }
    }
    std::copy(by_word.begin(), by_word.end(), counts.begin());
    return counts;
  }

  // For each line, the sum of `values` over its words, or else over its pairs.
  std::vector<float> Sum(const Corpus& text, const float* values, bool pairs,
                         size_t threads) const {
    std::vector<float> sums(text.lines);
    MeasureLines(text, threads, sums.data(), [&](Line line, size_t) {
      float sum = 0;
      WordId before = kBegin;
      for (WordId word : line)
        sum += values[pairs ? Pair(std::exchange(before, word), word) : word];
      return sum;
    });
    return sums;
  }
};

}  // namespace selection
