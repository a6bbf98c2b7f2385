#include "moses_ext/selection/native/paraphrase_counts.hh"

#include <algorithm>
#include <unordered_map>

namespace selection {
namespace {

constexpr size_t kOrder = NgramIndex::kOrder;
using Counts = std::vector<std::vector<float>>;

Counts NoCounts(const NgramIndex& index) {
  Counts counts;
  for (size_t n = 1; n <= kOrder; ++n) counts.emplace_back(index.size(n));
  return counts;
}

// Adds `weight` to each n-gram of `words` that overlaps the places from `first` to before `last`.
void AddOverlapping(const NgramIndex& index, const std::vector<WordId>& words, size_t first,
                    size_t last, float weight, Counts& counts) {
  for (size_t start = 0; start < last; ++start) {
    uint64_t key = 0;
    for (size_t n = 1; n <= kOrder && start + n <= words.size(); ++n) {
      key = base::HashCombine(key, words[start + n - 1]);
      if (start + n <= first) continue;
      NgramId id = n == 1 ? words[start] : index.Find(n, key);
      if (id == kNoNgram) break;  // Then the index has no longer one either.
      counts[n - 1][id] += weight;
    }
  }
}

Line Words(Line line) { return {line.first, line.last - 1}; }

}  // namespace

Counts CountParaphrased(const NgramIndex& index, const Corpus& text,
                        const Paraphrases& paraphrases) {
  std::unordered_map<uint64_t, std::vector<size_t>> entries;
  size_t longest = 0;
  for (size_t entry = 0; entry < paraphrases.sources.lines; ++entry) {
    Line source = Words(paraphrases.sources[entry]);
    entries[HashLine(source)].push_back(entry);
    longest = std::max(longest, source.size());
  }
  Counts counts = NoCounts(index);
  std::vector<WordId> window;
  for (size_t i = 0; i < text.lines; ++i) {
    Line line = text[i];
    for (size_t start = 0; start + 1 < line.size(); ++start) {
      base::PollInterrupt();
      uint64_t key = 0;
      for (size_t end = start + 1; end < line.size() && end - start <= longest; ++end) {
        key = base::HashCombine(key, line[end - 1]);
        auto found = entries.find(key);
        if (found == entries.end()) continue;
        for (size_t entry : found->second) {
          Line target = Words(paraphrases.targets[entry]);
          window.assign(start < kOrder - 1, kBegin);
          window.insert(window.end(), line.first + start - std::min(start, kOrder - 1),
                        line.first + start);
          size_t first = window.size();
          window.insert(window.end(), target.begin(), target.end());
          window.insert(window.end(), line.first + end,
                        line.first + std::min(end + kOrder - 1, line.size()));
          AddOverlapping(index, window, first, first + target.size(),
                         paraphrases.probability[entry], counts);
        }
      }
    }
  }
  return counts;
}

Counts CountInPhrases(const NgramIndex& index, const Corpus& phrases) {
  Counts counts = NoCounts(index);
  std::vector<WordId> words;
  for (size_t i = 0; i < phrases.lines; ++i) {
    base::PollInterrupt();
    words.assign(phrases[i].begin(), phrases[i].end() - 1);
    AddOverlapping(index, words, 0, words.size(), 1, counts);
  }
  return counts;
}

}  // namespace selection
