#include "moses_ext/decoder/native/search/constraints.hh"

namespace decoder {

Constraints::Constraints(const Input& input, int distortion_limit)
    : distortion_limit_(distortion_limit) {
  for (auto [begin, end] : input.zones) zones_.push_back({{begin, end}, {}});
  for (int wall : input.walls) {
    Zone* owner = nullptr;
    for (Zone& zone : zones_) {
      bool inside = zone.range.begin < wall && wall < zone.range.end;
      if (inside && (!owner || zone.range.size() < owner->range.size())) owner = &zone;
    }
    (owner ? owner->walls : walls_).push_back(wall);
  }
}

bool Constraints::AllowsInversion(Range range, int middle) const {
  auto cuts = [](Range whole, int at) { return whole.begin < at && at < whole.end; };
  auto crosses = [&](const std::vector<int>& walls) {
    return std::any_of(walls.begin(), walls.end(), [&](int wall) { return cuts(range, wall); });
  };
  for (const Zone& zone : zones_) {
    bool within = zone.range.begin <= range.begin && range.end <= zone.range.end;
    bool tears =
        cuts(zone.range, range.begin) || cuts(zone.range, middle) || cuts(zone.range, range.end);
    if (within ? crosses(zone.walls) : tears) return false;
  }
  return !crosses(walls_);
}

bool Constraints::Check(const Gaps& gaps, Range next) const {
  int first_open = gaps[0].begin;
  bool in_order = next.begin == first_open;
  // A phrase may straddle a wall, but nothing open may be left behind one.
  for (int wall : walls_) {
    if (!in_order && first_open < wall && wall < next.end) return false;
  }
  for (const Zone& zone : zones_) {
    if (!ZoneAllows(zone, gaps, next)) return false;
  }
  return true;
}

bool Constraints::ZoneAllows(const Zone& zone, const Gaps& gaps, Range next) const {
  Range range = zone.range;
  int open = OpenWords(gaps, range), first_open = gaps[0].begin;
  if (open == 0) return true;
  // A zone that has been entered must be finished first.
  if (next.end <= range.begin || next.begin >= range.end) return open == range.size();
  // From its end, the first open word must stay within reach.
  if (next.begin != first_open && distortion_limit_ >= 0 &&
      range.end - first_open > distortion_limit_) {
    return false;
  }
  if (next.begin <= range.begin) return true;
  if (next.end > range.end) return open == range.end - next.begin;
  for (int wall : zone.walls) {
    if (wall < next.end && OpenWords(gaps, {range.begin, std::min<int>(wall, next.begin)}) > 0)
      return false;
  }
  return true;
}

}  // namespace decoder
