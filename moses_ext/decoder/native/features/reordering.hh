// Orientations of lexicalised reordering (Koehn et al. 2005), and of its hierarchical form
// (Galley and Manning 2008). The coarser model types merge some of the four.
#pragma once

#include <cstdint>
#include <deque>

#include "moses_base/native/hash.hh"

namespace decoder {

// Source words from `begin` up to, but without, `end`. The sentence starts after {0, 0}.
struct Range {
  int begin = 0, end = 0;
  int size() const { return end - begin; }
};

enum Orientation : uint8_t { kMonotone, kSwap, kJumpLeft, kJumpRight };

// Backward scores are those of the new phrase, forward scores those of the phrase before it.
enum Aspect { kBackward, kForward, kHierBackward, kHierForward, kAspects };

inline Orientation Orient(Range previous, Range next) {
  if (next.begin == previous.end) return kMonotone;
  if (next.end == previous.begin) return kSwap;
  return next.begin > previous.end ? kJumpRight : kJumpLeft;
}

// Looking forward, a phrase counts as adjacent while the place beside `previous` is still open.
template <class IsOpen>
Orientation OrientHierForward(Range previous, Range next, IsOpen&& is_open) {
  Orientation plain = Orient(previous, next);
  if (plain == kJumpRight && is_open(previous.end)) return kMonotone;
  if (plain == kJumpLeft && is_open(previous.begin - 1)) return kSwap;
  return plain;
}

// The shift-reduce stack of translated blocks, as an immutable list. Null is the empty stack.
struct Block {
  Range range;
  const Block* below;
  uint64_t hash;
};

inline Orientation OrientHierBackward(const Block* top, Range next) {
  return Orient(top ? top->range : Range{}, next);
}

inline const Block* Shift(const Block* top, Range next, std::deque<Block>& arena) {
  for (; top && (top->range.end == next.begin || top->range.begin == next.end); top = top->below) {
    next = top->range.end == next.begin ? Range{top->range.begin, next.end}
                                        : Range{next.begin, top->range.end};
  }
  uint64_t hash = base::HashCombine(top ? top->hash : 0, next.begin << 16 | next.end);
  return &arena.emplace_back(Block{next, top, hash});
}

}  // namespace decoder
