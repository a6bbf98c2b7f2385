// The merge tree of a translation, and the features that a classifier gives it.
//
// Of the trees that yield one order of phrases, it is the one that branches to the left in the
// target (Wu 1997, section 7). Shifting and reducing finds it, so the phrases alone decide it.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "phrase_tables/reordering/native/classifier.hh"

namespace reordering {

// The log probabilities of the straight merges and of the inverted ones, and the inversions.
constexpr size_t kFeatures = 3;
using Features = std::array<float, kFeatures>;

inline Features MergeFeatures(float log_odds, bool inverted) {
  float log_probability = LogProbability(log_odds, inverted);
  return inverted ? Features{0, log_probability, 1} : Features{log_probability, 0, 0};
}

// A straight merge above the span limit gets no features, because the search has no choice there.
inline bool IsScored(bool inverted, int source_words, int span_limit) {
  return inverted || source_words <= span_limit;
}

// A segment has the source words from `begin` to before `end`, and how many target words they give.
struct Segment {
  int begin, end, words;
};

// Nodes are the segments and then the merges. `left` comes first in the target.
struct Merge {
  int left, right;
  bool inverted;
  Features features;  // Zero unless IsScored.
};

// `segments` are in the order of the target. Blocks that no ITG can join are merged last, from the
// right, each as the whole range that it touches. Without a classifier, no merge has features.
inline std::vector<Merge> MergeTree(const Classifier* classifier, BlockReader* reader,
                                    Phrase source, Phrase target,
                                    const std::vector<Segment>& segments, int span_limit) {
  struct Block {
    int node, begin, end, target_begin, target_end;
  };
  std::vector<Block> stack;
  std::vector<Merge> merges;
  auto view = [&](const Block& block) {
    return reader->Read(source.Slice(block.begin, block.end - block.begin),
                        target.Slice(block.target_begin, block.target_end - block.target_begin));
  };
  auto reduce = [&] {
    Block right = stack.back();
    stack.pop_back();
    Block left = stack.back();
    stack.back() = {static_cast<int>(segments.size() + merges.size()),
                    std::min(left.begin, right.begin), std::max(left.end, right.end),
                    left.target_begin, right.target_end};
    Merge merge{left.node, right.node, right.begin < left.begin, {}};
    if (classifier && IsScored(merge.inverted, stack.back().end - stack.back().begin, span_limit)) {
      if (merge.inverted) std::swap(left, right);
      merge.features = MergeFeatures(classifier->LogOdds(view(left), view(right)), merge.inverted);
    }
    merges.push_back(merge);
  };
  int node = 0, written = 0;
  for (const Segment& segment : segments) {
    stack.push_back({node++, segment.begin, segment.end, written, written + segment.words});
    written += segment.words;
    while (stack.size() > 1 && (stack.end()[-2].end == stack.back().begin ||
                                stack.end()[-2].begin == stack.back().end)) {
      reduce();
    }
  }
  while (stack.size() > 1) reduce();
  return merges;
}

inline void AppendHashes(std::string_view text, std::vector<uint64_t>& hashes) {
  base::ForEachWord(text, [&](std::string_view word) { hashes.push_back(base::HashBytes(word)); });
}

}  // namespace reordering
