#include "moses_ext/selection/native/ngram_index.hh"

#include <algorithm>
#include <utility>

namespace selection {
namespace {

BigVector<NgramId> NumberNgrams(const Corpus& text, size_t order, Numbering& numbering) {
  BigVector<NgramId> ending(text.size(), kNoNgram);
  std::vector<uint64_t> keys;
  for (size_t i = 0; i < text.lines; ++i) {
    if (i % 1024 == 0) base::PollInterrupt();
    Line line = text[i];
    keys.clear();
    for (size_t end = order - 1; end <= line.size(); ++end) {
      uint64_t key = end < order ? base::HashCombine(0, kBegin) : 0;
      for (size_t at = end < order ? 0 : end - order; at < end; ++at) {
        key = base::HashCombine(key, line[at]);
      }
      keys.push_back(key);
      numbering.Prefetch(key);
    }
    size_t at = text.starts[i] + order - 2;
    for (uint64_t key : keys) ending[at++] = numbering.Add(key);
  }
  return ending;
}

}  // namespace

NgramIndex::NgramIndex(const Corpus& text, size_t words, bool searchable, size_t threads)
    : words_(words), starts_(text.starts, text.starts + text.lines + 1) {
  ending_[1].assign(text.tokens, text.tokens + text.size());
  base::ParallelFor(kOrder - 1, threads, [&](size_t item, size_t) {
    size_t n = kOrder - item;
    Numbering numbering(text.size());
    ending_[n] = NumberNgrams(text, n, numbering);
    if (searchable) numberings_[n] = std::move(numbering);
  });
  base::ParallelFor(kOrder - 1, threads, [&](size_t item, size_t) {
    size_t n = kOrder - item;
    prefixes_[n].reserve(text.size());
    suffixes_[n].reserve(text.size());
    for (size_t at = 0; at < text.size(); ++at) {
      if (ending_[n][at] != prefixes_[n].size()) continue;
      bool starts_line = at == 0 || text.tokens[at - 1] == kEnd;
      prefixes_[n].push_back(starts_line ? kBegin : ending_[n - 1][at - 1]);
      suffixes_[n].push_back(ending_[n - 1][at]);
    }
  });
}

std::vector<float> NgramIndex::Count(int order, size_t first_line, const float* weights,
                                     size_t lines) const {
  std::vector<float> counts(size(order));
  const int64_t* starts = &starts_[first_line];
  for (size_t line = 0; line < lines; ++line) {
    if (order == 1) counts[kBegin] += weights[line];
    for (int64_t at = starts[line] + std::max(order - 2, 0); at < starts[line + 1]; ++at) {
      counts[ending_[order][at]] += weights[line];
    }
  }
  return counts;
}

}  // namespace selection
