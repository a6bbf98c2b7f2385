#include "phrase_tables/native/symmetrize.hh"

#include <algorithm>
#include <iterator>

namespace tables {
namespace {

// The links chosen so far for one pair, in SourceFirst order.
class Chosen {
 public:
  void Clear() {
    for (Link link : links_) source_linked_[link.source] = target_linked_[link.target] = false;
    links_.clear();
  }

  void Add(Link link) {
    links_.insert(std::upper_bound(links_.begin(), links_.end(), link, SourceFirst), link);
    source_linked_[link.source] = target_linked_[link.target] = true;
  }

  // How many of the link's two words have no link yet.
  int FreeEnds(Link link) const {
    return !source_linked_[link.source] + !target_linked_[link.target];
  }

  bool Touches(Link link) const {
    auto near = std::partition_point(links_.begin(), links_.end(),
                                     [&](Link other) { return other.source + 1 < link.source; });
    for (; near != links_.end() && near->source <= link.source + 1; ++near) {
      if (std::abs(near->target - link.target) <= 1) return true;
    }
    return false;
  }

  Span<Link> links() const { return {links_.data(), links_.size()}; }

 private:
  std::vector<Link> links_;
  std::vector<bool> source_linked_ = std::vector<bool>(kMaxSentenceWords);
  std::vector<bool> target_linked_ = std::vector<bool>(kMaxSentenceWords);
};

void CopySourceFirst(Span<Link> links, std::vector<Link>& out) {
  out.assign(links.begin(), links.end());
  std::sort(out.begin(), out.end(), SourceFirst);
}

}  // namespace

std::string Symmetrize(const Alignments& forward, const Alignments& reverse, size_t begin,
                       size_t end) {
  std::string out;
  Chosen chosen;
  std::vector<Link> one, other, agreed, disputed;
  for (size_t pair = begin; pair < end; ++pair) {
    CopySourceFirst(forward[pair], one);
    CopySourceFirst(reverse[pair], other);
    agreed.clear();
    disputed.clear();
    std::set_intersection(one.begin(), one.end(), other.begin(), other.end(),
                          std::back_inserter(agreed), SourceFirst);
    std::set_symmetric_difference(one.begin(), one.end(), other.begin(), other.end(),
                                  std::back_inserter(disputed), SourceFirst);
    chosen.Clear();
    for (Link link : agreed) chosen.Add(link);
    for (size_t before = 0; before != chosen.links().size;) {
      before = chosen.links().size;
      for (Link link : disputed) {
        if (chosen.FreeEnds(link) > 0 && chosen.Touches(link)) chosen.Add(link);
      }
    }
    for (const std::vector<Link>* direction : {&one, &other}) {
      for (Link link : *direction) {
        if (chosen.FreeEnds(link) == 2) chosen.Add(link);
      }
    }
    AppendLinks(out, chosen.links());
    out.push_back('\n');
  }
  return out;
}

}  // namespace tables
