#include "phrase_tables/native/extract.hh"

#include <algorithm>
#include <climits>

namespace tables {
namespace {

// The first and last position on the other side that some words link to.
struct Reach {
  int first = INT_MAX, last = -1;

  bool empty() const { return last < 0; }
  void Include(Reach other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

class PairLinks {
 public:
  PairLinks(Span<Link> links, int sources, int targets)
      : of_source(sources), of_target(targets), links_(links), rows_(targets + 1) {
    for (Link link : links) {
      of_source[link.source].Include({link.target, link.target});
      of_target[link.target].Include({link.source, link.source});
      ++rows_[link.target + 1];
    }
    std::partial_sum(rows_.begin(), rows_.end(), rows_.begin());
  }

  // From the links of the neighbouring target word with the two source words beside the phrase.
  Orientation Orient(int target, int in_order, int swapped) const {
    bool monotone = Has(in_order, target), swap = Has(swapped, target);
    return monotone == swap ? kDiscontinuous : monotone ? kMonotone : kSwap;
  }

  std::vector<Reach> of_source, of_target;

 private:
  // The starts of the two sentences count as linked, and so do their ends.
  bool Has(int source, int target) const {
    if (target < 0) return source < 0;
    if (target == static_cast<int>(of_target.size())) {
      return source == static_cast<int>(of_source.size());
    }
    return std::any_of(links_.begin() + rows_[target], links_.begin() + rows_[target + 1],
                       [&](Link link) { return link.source == source; });
  }

  Span<Link> links_;
  std::vector<size_t> rows_;  // Where each target word's links start.
};

}  // namespace

void Extract(const AlignedCorpus& corpus, size_t pair, int max_length, std::vector<Instance>& out) {
  int sources = corpus.source[pair].size, targets = corpus.target[pair].size;
  PairLinks links(corpus.links[pair], sources, targets);
  for (int start = 0; start < targets; ++start) {
    Reach core;
    for (int end = start; end < std::min(targets, start + max_length); ++end) {
      core.Include(links.of_target[end]);
      if (core.empty()) continue;
      if (core.last - core.first >= max_length) break;
      Reach back;
      for (int word = core.first; word <= core.last; ++word) back.Include(links.of_source[word]);
      if (back.first < start) break;
      if (back.last > end) continue;
      // The source phrase may grow over unlinked words at either end.
      for (int first = core.first; first >= 0 && core.last - first < max_length; --first) {
        if (first < core.first && !links.of_source[first].empty()) break;
        for (int last = core.last; last < std::min(sources, first + max_length); ++last) {
          if (last > core.last && !links.of_source[last].empty()) break;
          out.push_back({static_cast<uint32_t>(pair), 0, static_cast<uint16_t>(first),
                         static_cast<uint16_t>(start), static_cast<uint8_t>(last - first + 1),
                         static_cast<uint8_t>(end - start + 1),
                         links.Orient(start - 1, first - 1, last + 1),
                         links.Orient(end + 1, last + 1, first - 1)});
        }
      }
    }
  }
}

}  // namespace tables
