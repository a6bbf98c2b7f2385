// Walls and zones: which span may come next, given the words that are still open.
#pragma once

#include <vector>

#include "moses_ext/decoder/native/features/gaps.hh"
#include "moses_ext/decoder/native/options/input.hh"

namespace decoder {

class Constraints {
 public:
  Constraints(const Input& input, int distortion_limit);

  bool Allows(const Gaps& gaps, Range next) const {
    return (walls_.empty() && zones_.empty()) || Check(gaps, next);
  }

  // Whether the two parts of `range` that meet at `middle` may change places.
  bool AllowsInversion(Range range, int middle) const;

 private:
  struct Zone {
    Range range;
    std::vector<int> walls;  // A wall inside zones binds only the innermost one.
  };

  bool Check(const Gaps& gaps, Range next) const;
  bool ZoneAllows(const Zone& zone, const Gaps& gaps, Range next) const;

  std::vector<int> walls_;
  std::vector<Zone> zones_;
  int distortion_limit_;
};

}  // namespace decoder
