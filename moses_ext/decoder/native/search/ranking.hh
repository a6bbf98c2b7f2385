// Scores packed with their places into integers, and the orderings of those that searches need.
// All avoid branches on a comparison of scores, which the processor could not predict.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

namespace decoder {

// Greater for a higher score, and for the earlier of two equal ones.
inline uint64_t Ranked(float score, uint32_t place) {
  uint32_t bits;
  std::memcpy(&bits, &score, sizeof bits);
  bits ^= -(bits >> 31) | uint32_t{1} << 31;
  return uint64_t{bits} << 32 | ~place;
}

inline uint32_t PlaceOf(uint64_t ranked) { return ~static_cast<uint32_t>(ranked); }

inline float ScoreOf(uint64_t ranked) {
  uint32_t bits = ranked >> 32;
  bits ^= ((bits >> 31) - 1) | uint32_t{1} << 31;
  float score;
  std::memcpy(&score, &bits, sizeof score);
  return score;
}

inline bool ScoresLess(uint64_t one, uint64_t other) { return one >> 32 < other >> 32; }

// Returns the items of a vector that serves as a buffer, with room for at least so many.
template <class Item>
Item* AtLeast(std::vector<Item>& buffer, size_t count) {
  if (buffer.size() < count) buffer.resize(2 * count);
  return buffer.data();
}

// Sorts ranked items, the greatest first, by dealing them into buckets and then mending the order.
class RankedSorter {
 public:
  void Sort(uint64_t* items, size_t count) {
    constexpr size_t kFewItems = 6, kFullBucket = 24;
    const uint64_t* dealt = items;
    if (count > kFewItems) {
      if (Deal(items, count) > kFullBucket) return std::sort(items, items + count, std::greater());
      dealt = dealt_.data();
    }
    for (size_t next = 0; next < count; ++next) {
      uint64_t item = dealt[next];
      size_t at = next;
      for (; at > 0 && items[at - 1] < item; --at) items[at] = items[at - 1];
      items[at] = item;
    }
  }

 private:
  // Returns the size of the fullest bucket.
  size_t Deal(const uint64_t* items, size_t count) {
    uint64_t low = items[0], high = items[0];
    for (size_t i = 0; i < count; ++i)
      low = std::min(low, items[i]), high = std::max(high, items[i]);
    const size_t buckets = 2 * count;
    const uint64_t scale = (uint64_t{buckets} << 32) / (((high - low) >> 32) + 1);
    auto bucket_of = [&](uint64_t item) { return ((high - item) >> 32) * scale >> 32; };
    uint32_t* starts = AtLeast(starts_, buckets);
    uint64_t* dealt = AtLeast(dealt_, count);
    std::fill_n(starts, buckets, 0);
    uint32_t fullest = 0, sum = 0;
    for (size_t i = 0; i < count; ++i) fullest = std::max(fullest, ++starts[bucket_of(items[i])]);
    for (size_t i = 0; i < buckets; ++i) sum += std::exchange(starts[i], sum);
    for (size_t i = 0; i < count; ++i) dealt[starts[bucket_of(items[i])]++] = items[i];
    return fullest;
  }

  std::vector<uint32_t> starts_;
  std::vector<uint64_t> dealt_;
};

class RankedHeap {
 public:
  bool empty() const { return items_.empty(); }
  size_t size() const { return items_.size(); }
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

// This is a priority queue in constant time, which keeps the order only roughly. Two items may
// change places if their distances from the first item's score differ by less than 1 in 64.
// The places of the items must count from 0.
class RankedBuckets {
 public:
  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }
  uint64_t top() const { return links_[heads_[BestBucket()]].item; }

  void Clear() {
    heads_.fill(kNone);
    taken_ = {};
    taken_words_ = size_ = 0;
  }

  void Push(uint64_t item) {
    const uint32_t place = PlaceOf(item);
    if (place == 0) origin_ = item >> 32;
    const size_t bucket = BucketOf(item);
    Link& link = AtLeast(links_, place + 1)[place];
    link.item = item, link.next = std::exchange(heads_[bucket], place);
    taken_[bucket / kBits] |= uint64_t{1} << bucket % kBits;
    taken_words_ |= uint64_t{1} << bucket / kBits;
    ++size_;
  }

  void Pop() {
    const size_t bucket = BestBucket();
    const uint32_t next = heads_[bucket] = links_[heads_[bucket]].next;
    uint64_t& word = taken_[bucket / kBits];
    word &= word - (next == kNone);
    taken_words_ &= taken_words_ - (word == 0);
    --size_;
  }

 private:
  static constexpr size_t kBits = 64, kBuckets = kBits * kBits;
  static constexpr uint32_t kNone = ~uint32_t{0};

  struct Link {
    uint64_t item;
    uint32_t next;
  };

  size_t BestBucket() const {
    size_t word = __builtin_ctzll(taken_words_);
    return word * kBits + __builtin_ctzll(taken_[word]);
  }

  // The exponent and the first six bits of a float serve as the logarithm of the distance.
  size_t BucketOf(uint64_t item) const {
    constexpr int kDroppedBits = 17, kBitsOfOne = 0x3f800000;
    const int64_t distance = origin_ - static_cast<int64_t>(item >> 32);
    const float length = std::abs(distance) / 2 + 1;
    int bits;
    std::memcpy(&bits, &length, sizeof bits);
    const int64_t logarithm = (bits - kBitsOfOne) >> kDroppedBits;
    return kBuckets / 2 + (logarithm ^ distance >> 63);
  }

  std::array<uint32_t, kBuckets> heads_;
  std::array<uint64_t, kBits> taken_;  // A bit for each bucket with items.
  uint64_t taken_words_ = 0;           // A bit for each of those words that is not 0.
  std::vector<Link> links_;
  int64_t origin_ = 0;
  size_t size_ = 0;
};

}  // namespace decoder
