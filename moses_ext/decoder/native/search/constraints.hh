// Walls and zones: which span may come next, given the words that are still open.
#pragma once

#include <vector>

#include "moses_ext/decoder/native/options/sentence.hh"

namespace decoder {

// The untranslated ranges of a hypothesis, from left to right; a view.
struct Gaps {
  const Range *first, *last;

  const Range* begin() const { return first; }
  const Range* end() const { return last; }

  int OpenIn(Range range) const {
    int open = 0;
    for (Range gap : *this) {
      open += std::max(0, std::min(gap.end, range.end) - std::max(gap.begin, range.begin));
    }
    return open;
  }
};

class Constraints {
 public:
  Constraints(const Input& input, int distortion_limit);

  bool Allows(Gaps gaps, Range next) const {
    return (walls_.empty() && zones_.empty()) || Check(gaps, next);
  }

  // Whether the two parts of `range` that meet at `middle` may change places.
  bool AllowsInversion(Range range, int middle) const;

 private:
  struct Zone {
    Range range;
    std::vector<int> walls;  // A wall inside zones binds only the innermost one.
  };

  bool Check(Gaps gaps, Range next) const;
  bool ZoneAllows(const Zone& zone, Gaps gaps, Range next) const;

  std::vector<int> walls_;
  std::vector<Zone> zones_;
  int distortion_limit_;
};

}  // namespace decoder
