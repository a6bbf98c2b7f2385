// The untranslated ranges of a partial translation, from left to right.
#pragma once

#include <algorithm>
#include <vector>

#include "moses_ext/decoder/include/moses_ext/feature.hh"

namespace decoder {

using moses_ext::Range;
using Gaps = std::vector<Range>;

inline int OpenWords(const Gaps& gaps, Range range) {
  int open = 0;
  for (Range gap : gaps) {
    open += std::max(0, std::min(gap.end, range.end) - std::max(gap.begin, range.begin));
  }
  return open;
}

inline Gaps Without(const Gaps& gaps, Range taken) {
  Gaps left;
  left.reserve(gaps.size() + 1);
  for (Range gap : gaps) {
    if (gap.begin < taken.begin) left.emplace_back(gap.begin, std::min(gap.end, taken.begin));
    if (gap.end > taken.end) left.emplace_back(std::max(gap.begin, taken.end), gap.end);
  }
  return left;
}

}  // namespace decoder
