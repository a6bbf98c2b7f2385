// The untranslated ranges of a partial translation, from left to right.
#pragma once

#include <algorithm>

#include "moses_ext/decoder/include/moses_ext/feature.hh"
#include "moses_ext/decoder/native/arena.hh"

namespace decoder {

using moses_ext::Range;
using Gaps = moses_ext::View<Range>;

inline int OpenWords(const Gaps& gaps, Range range) {
  int open = 0;
  for (Range gap : gaps) {
    open += std::max(0, std::min(gap.end, range.end) - std::max(gap.begin, range.begin));
  }
  return open;
}

inline Gaps Without(const Gaps& gaps, Range taken, Arena& arena) {
  Range* left = arena.Array<Range>(gaps.size + 1);
  size_t count = 0;
  for (Range gap : gaps) {
    if (gap.begin < taken.begin) left[count++] = {gap.begin, std::min(gap.end, taken.begin)};
    if (gap.end > taken.end) left[count++] = {std::max(gap.begin, taken.end), gap.end};
  }
  return {left, count};
}

}  // namespace decoder
