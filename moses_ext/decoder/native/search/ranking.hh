// Scores packed with their places into integers, which compare without branches.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

namespace decoder {

// Greater for a higher score, and for the earlier of two equal ones.
inline uint64_t Ranked(float score, uint32_t place) {
  uint32_t bits;
  std::memcpy(&bits, &score, sizeof bits);
  bits ^= bits >> 31 ? ~uint32_t{0} : uint32_t{1} << 31;
  return uint64_t{bits} << 32 | ~place;
}

inline uint32_t PlaceOf(uint64_t ranked) { return ~static_cast<uint32_t>(ranked); }

inline bool ScoresLess(uint64_t one, uint64_t other) { return one >> 32 < other >> 32; }

// As std::priority_queue, whose choice of a child is a branch that cannot be predicted.
class RankedHeap {
 public:
  bool empty() const { return items_.empty(); }
  uint64_t top() const { return items_[0]; }
  void Clear() { items_.clear(); }

  void Push(uint64_t item) {
    items_.push_back(item);
    Raise(items_.size() - 1, item);
  }

  void Pop() {
    size_t last = items_.size() - 1, hole = 0;
    for (size_t child = 1; child < last; hole = child, child = 2 * child + 1) {
      child += items_[child + 1] > items_[child];
      items_[hole] = items_[child];
    }
    if (hole < last) Raise(hole, items_[last]);
    items_.pop_back();
  }

 private:
  void Raise(size_t at, uint64_t item) {
    for (; at > 0 && items_[(at - 1) / 2] < item; at = (at - 1) / 2) {
      items_[at] = items_[(at - 1) / 2];
    }
    items_[at] = item;
  }

  std::vector<uint64_t> items_;
};

}  // namespace decoder
