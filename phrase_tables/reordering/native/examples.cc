#include "phrase_tables/reordering/native/examples.hh"

#include <algorithm>

#include "moses_base/native/threads.hh"

namespace reordering {
namespace {

// From the first position to the last, both included.
struct Extent {
  int first = INT32_MAX, last = -1;

  bool empty() const { return last < first; }
  void Cover(Extent other) {
    first = std::min(first, other.first), last = std::max(last, other.last);
  }
};

// Its first and last words are aligned, on both sides.
struct Block {
  Extent source, target;
};

class PairFinder {
 public:
  PairFinder(size_t source_words, size_t target_words, tables::Span<tables::Link> links,
             int max_span)
      : max_span_(max_span),
        linked_{std::vector<Extent>(source_words), std::vector<Extent>(target_words)} {
    for (tables::Link link : links) {
      linked_[0][link.source].Cover({link.target, link.target});
      linked_[1][link.target].Cover({link.source, link.source});
    }
  }

  // Draws a pair whose first block's last aligned source word is `at`. False if there is none.
  bool Draw(int at, uint64_t chance, Example& example) {
    int next = Neighbour(0, at, 1);
    if (linked_[0][at].empty() || next == static_cast<int>(linked_[0].size())) return false;
    auto below = [&](size_t count) { return (chance = base::HashCombine(chance, 1)) % count; };
    Grow(at, -1, firsts_);
    Grow(next, 1, seconds_);
    pairs_.clear();
    for (const Block& first : firsts_) {
      for (const Block& second : seconds_) {
        if (second.source.last - first.source.first >= max_span_) break;
        auto [low, high] = std::minmax(first.target, second.target, ByStart);
        if (Neighbour(1, low.last, 1) == high.first && high.last - low.first < 2 * max_span_) {
          pairs_.push_back({first, second});
        }
      }
    }
    if (pairs_.empty()) return false;
    auto [first, second] = pairs_[below(pairs_.size())];
    // Unaligned words between the blocks, and beside them, join them at random.
    for (int side : {0, 1}) {
      Extent one = side ? first.target : first.source, other = side ? second.target : second.source;
      bool swapped = other.first < one.first;
      auto [low, high] = std::minmax(one, other, ByStart);
      int room = (side + 1) * max_span_ - (high.last - low.first + 1);
      int before = below(1 + std::min(room, low.first - 1 - Neighbour(side, low.first, -1)));
      int after = below(1 + std::min(room - before, Neighbour(side, high.last, 1) - high.last - 1));
      int middle = low.last + 1 + below(high.first - low.last);
      example.ranges[side][swapped][0] = low.first - before;
      example.ranges[side][swapped][1] = example.ranges[side][!swapped][0] = middle;
      example.ranges[side][!swapped][1] = high.last + 1 + after;
    }
    return true;
  }

 private:
  static bool ByStart(Extent a, Extent b) { return a.first < b.first; }

  // The nearest aligned word in that direction, or the place just outside the sentence.
  int Neighbour(int side, int at, int step) const {
    const std::vector<Extent>& words = linked_[side];
    do {
      at += step;
    } while (at >= 0 && at < static_cast<int>(words.size()) && words[at].empty());
    return at;
  }

  // The blocks that have one end at the aligned source word `from`, shortest first.
  void Grow(int from, int step, std::vector<Block>& blocks) const {
    blocks.clear();
    Block block;
    for (int at = from; at >= 0 && at < static_cast<int>(linked_[0].size());
         at = Neighbour(0, at, step)) {
      block.source.Cover({at, at});
      block.target.Cover(linked_[0][at]);
      if (std::abs(at - from) >= max_span_ ||
          block.target.last - block.target.first >= 2 * max_span_)
        return;
      Extent back;
      for (int word = block.target.first; word <= block.target.last; ++word) {
        back.Cover(linked_[1][word]);
      }
      if (back.first == block.source.first && back.last == block.source.last)
        blocks.push_back(block);
    }
  }

  int max_span_;
  std::vector<Extent> linked_[2];
  std::vector<Block> firsts_, seconds_;
  std::vector<std::pair<Block, Block>> pairs_;
};

void KeepLowest(std::vector<Example>& examples, size_t count) {
  std::sort(examples.begin(), examples.end(),
            [](const Example& a, const Example& b) { return a.rank < b.rank; });
  examples.resize(std::min(count, examples.size()));
}

}  // namespace

std::array<std::vector<Example>, kParts> Extract(const tables::Sentences& source,
                                                 const tables::Sentences& target,
                                                 const tables::Alignments& links, int max_span,
                                                 std::array<size_t, kParts> caps, uint64_t seed) {
  constexpr uint64_t kShares = 20;
  std::array<std::vector<Example>, kParts> parts;
  std::array<uint64_t, kParts> highest;
  highest.fill(UINT64_MAX);
  for (uint32_t sentence = 0; sentence < source.size(); ++sentence) {
    base::PollInterrupt();
    // By its words, so that a repeated sentence is in one part only.
    uint64_t share = base::HashCombine(seed, base::HashBytes(source[sentence].Bytes())) % kShares;
    size_t part = share < kParts - 1 ? share + 1 : 0;
    PairFinder finder(source[sentence].size, target[sentence].size, links[sentence], max_span);
    for (size_t at = 0; at < std::min(source[sentence].size, tables::kMaxSentenceWords); ++at) {
      Example example{base::HashCombine(base::HashCombine(seed, sentence), at), sentence, {}};
      if (example.rank > highest[part] || !finder.Draw(at, example.rank, example)) continue;
      parts[part].push_back(example);
      if (parts[part].size() / 2 < caps[part]) continue;
      KeepLowest(parts[part], caps[part]);
      highest[part] = parts[part].empty() ? 0 : parts[part].back().rank;
    }
  }
  for (size_t part = 0; part < kParts; ++part) KeepLowest(parts[part], caps[part]);
  return parts;
}

}  // namespace reordering
