// The word links of a corpus, and their Pharaoh format.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "phrase_tables/native/sentences.hh"

namespace tables {

// Positions in a sentence are stored in 16 bits.
constexpr size_t kMaxSentenceWords = 65535;

struct Link {
  uint16_t source, target;

  bool operator==(Link other) const { return source == other.source && target == other.target; }
};

inline bool SourceFirst(Link a, Link b) {
  return a.source != b.source ? a.source < b.source : a.target < b.target;
}

inline bool TargetFirst(Link a, Link b) {
  return a.target != b.target ? a.target < b.target : a.source < b.source;
}

// Appends links as "0-0 1-2", in their order.
void AppendLinks(std::string& out, Span<Link> links);

// Each pair's links are distinct and in TargetFirst order.
class Alignments {
 public:
  // Adds one pair. Reorders `links`.
  void Add(std::vector<Link>& links);
  // Adds one pair for each line of a block read in "fields" mode.
  void AddPharaoh(std::string_view block);
  // Keeps only `count` pairs if no later one has a link, and returns whether any were dropped.
  bool DropEmptyAfter(size_t count) {
    bool has_empty_end = count < size() && ends_[count] == links_.size();
    if (has_empty_end) ends_.resize(count + 1);
    return has_empty_end;
  }
  // Gives some pairs other links.
  void Replace(std::map<size_t, std::vector<Link>> changed);
  // Exchanges source and target.
  void Transpose();
  // Throws for the first link outside its sentences. In the file, a pair takes `lines_per_pair`.
  void CheckFit(const Sentences& source, const Sentences& target, size_t lines_per_pair) const;

  Span<Link> operator[](size_t pair) const {
    return {links_.data() + ends_[pair], ends_[pair + 1] - ends_[pair]};
  }
  void PrefetchBounds(size_t pair) const { __builtin_prefetch(&ends_[pair]); }
  size_t size() const { return ends_.size() - 1; }
  size_t link_count() const { return links_.size(); }

 private:
  std::vector<Link> links_;
  std::vector<size_t> ends_{0};
};

}  // namespace tables
