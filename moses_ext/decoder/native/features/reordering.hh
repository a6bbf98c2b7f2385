// Orientations of lexicalised reordering (Koehn et al. 2005), and of its hierarchical form
// (Galley and Manning 2008). The coarser model types merge some of the four.
#pragma once

#include <algorithm>
#include <cstdint>

#include "moses_base/native/hash.hh"
#include "moses_ext/decoder/include/moses_ext/feature.hh"
#include "moses_ext/decoder/native/arena.hh"

namespace decoder {

using moses_ext::Range;

// The first phrase of a translation follows this range.
constexpr Range kSentenceStart{0, 0};

enum Orientation : uint8_t { kMonotone, kSwap, kJumpLeft, kJumpRight };

// Backward scores are those of the new phrase, forward scores those of the phrase before it.
enum Aspect { kBackward, kForward, kHierBackward, kHierForward, kAspects };

inline Orientation Orient(Range previous, Range next) {
  // This has no branches, because the processor could not predict them.
  int jump = kJumpLeft + (next.begin > previous.end) - (next.end == previous.begin);
  return static_cast<Orientation>(jump * (next.begin != previous.end));
}

// Looking forward, a phrase counts as adjacent while the place beside `previous` is still open.
template <class IsOpen>
Orientation OrientHierForward(Range previous, Range next, IsOpen&& is_open) {
  Orientation plain = Orient(previous, next);
  if (plain == kJumpRight && is_open(previous.end)) return kMonotone;
  if (plain == kJumpLeft && is_open(previous.begin - 1)) return kSwap;
  return plain;
}

// This is the shift-reduce stack of translated blocks, as an immutable list. Null is the empty one.
struct Block {
  Range range;
  int words;  // In the target.
  const Block* below;
  uint64_t hash;
};

inline bool AreNeighbours(Range one, Range other) {
  return one.end == other.begin || one.begin == other.end;
}

inline Range Together(Range one, Range other) {
  return {std::min(one.begin, other.begin), std::max(one.end, other.end)};
}

inline Orientation OrientHierBackward(const Block* top, Range next) {
  return Orient(top ? top->range : kSentenceStart, next);
}

// Returns the stack after a phrase has been pushed and joined with all the blocks that it can join.
inline const Block* Shift(const Block* top, Range next, int words, Arena& arena) {
  for (; top && AreNeighbours(top->range, next); top = top->below) {
    next = Together(top->range, next);
    words += top->words;
  }
  uint64_t hash = base::HashCombine(top ? top->hash : 0, next.begin << 16 | next.end);
  return arena.Keep(Block{next, words, top, hash});
}

}  // namespace decoder
