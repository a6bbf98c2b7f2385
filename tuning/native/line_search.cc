#include "tuning/native/line_search.hh"

#include <algorithm>
#include <cstring>

namespace tuning {
namespace {

// Narrower intervals are noise of the features' rounding. Weights sum to about 1.
constexpr double kNarrowest = 1e-5;
// How far a step goes into an interval that has no end.
constexpr double kOvershoot = 0.05;
constexpr size_t kAhead = 12;  // Crossings whose counts are fetched early.

// The compiler's own vectors: SSE or NEON, which every processor of its kind has.
using Floats = float __attribute__((vector_size(16)));
constexpr uint32_t kLanes = 4;

Floats Load(const float* values) {
  Floats loaded;
  std::memcpy(&loaded, values, sizeof loaded);
  return loaded;
}

// The greatest score, and the least and greatest slope.
std::array<float, 3> Extremes(const float* scores, const float* slopes, uint32_t h, uint32_t end) {
  Floats best = Floats{} + scores[h], low = Floats{} + slopes[h], high = low;
  for (; h + kLanes <= end; h += kLanes) {
    Floats score = Load(scores + h), slope = Load(slopes + h);
    best = best > score ? best : score;
    low = low < slope ? low : slope;
    high = high > slope ? high : slope;
  }
  std::array<float, 3> found{best[0], low[0], high[0]};
  auto take = [&](float score, float least, float most) {
    found = {std::max(found[0], score), std::min(found[1], least), std::max(found[2], most)};
  };
  for (uint32_t lane = 1; lane < kLanes; ++lane) take(best[lane], low[lane], high[lane]);
  for (; h < end; ++h) take(scores[h], slopes[h], slopes[h]);
  return found;
}

}  // namespace

// Adds the crossings between two lines of the envelope. Only lines above their crossing can lie
// between them, and the highest of those does, as in Quickhull; so no sorting is needed.
// The candidates are candidates_[first, last); the space behind them is free.
void LineSearch::Envelope(Line left, Line right, size_t first, size_t last) {
  while (left.slope < right.slope) {
    float step = (left.score - right.score) / (right.slope - left.slope);
    float level = left.score + step * left.slope;
    if (candidates_.size() < 2 * last - first) candidates_.resize(2 * last - first);
    Line middle = left, *kept = candidates_.data() + last;
    float highest = level;
    for (const Line *line = candidates_.data() + first, *stop = kept; line < stop; ++line) {
      float value = line->score + step * line->slope;
      if (value <= level || line->slope <= left.slope || line->slope >= right.slope) continue;
      *kept++ = *line;
      if (value > highest) highest = value, middle = *line;
    }
    size_t end = kept - candidates_.data();
    if (end == last) return crossings_.push_back({step, left.hypothesis, right.hypothesis});
    Envelope(left, middle, last, end);
    left = middle, first = last, last = end;
  }
}

// Adds a sentence's crossings, and returns the hypothesis that is best before the first of them.
uint32_t LineSearch::AddSentence(const float* scores, const float* slopes, uint32_t begin,
                                 uint32_t end) {
  auto [best, lowest, highest] = Extremes(scores, slopes, begin, end);
  Line top{-INFINITY, 0, begin}, left = top, right = top;
  for (uint32_t first = begin; first < end; first += kLanes) {
    if (first + kLanes <= end) {
      Floats slope = Load(slopes + first);
      auto hit = (Load(scores + first) == best) | (slope == lowest) | (slope == highest);
      uint64_t halves[2];
      std::memcpy(halves, &hit, sizeof halves);
      if (!(halves[0] | halves[1])) continue;
    }
    for (uint32_t h = first; h < std::min(end, first + kLanes); ++h) {
      Line line{scores[h], slopes[h], h};
      if (line.score > top.score) top = line;
      if (line.slope == lowest && line.score > left.score) left = line;
      if (line.slope == highest && line.score > right.score) right = line;
    }
  }
  // One pass without branches discards the lines below both crossings of these three.
  auto crossing = [&](Line other) {
    return other.slope == top.slope ? 0 : (other.score - top.score) / (top.slope - other.slope);
  };
  float before = crossing(left), level_before = top.score + before * top.slope;
  float after = crossing(right), level_after = top.score + after * top.slope;
  auto above = [&](auto score, auto slope) {
    return (score + before * slope > level_before) | (score + after * slope > level_after);
  };
  if (candidates_.size() < end - begin) candidates_.resize(end - begin);
  Line* kept = candidates_.data();
  uint32_t h = begin;
  for (; h + kLanes <= end; h += kLanes) {
    auto keep = above(Load(scores + h), Load(slopes + h));  // A true lane is -1.
    for (uint32_t lane = 0; lane < kLanes; ++lane) kept->hypothesis = h + lane, kept -= keep[lane];
  }
  for (; h < end; ++h) kept->hypothesis = h, kept += above(scores[h], slopes[h]);
  size_t count = kept - candidates_.data();
  for (Line* line = candidates_.data(); line < kept; ++line) {
    line->score = scores[line->hypothesis], line->slope = slopes[line->hypothesis];
  }
  Envelope(left, top, 0, count);
  Envelope(top, right, 0, count);
  return left.hypothesis;
}

LineSearch::Best LineSearch::Run(const float* scores, const float* slopes) {
  crossings_.clear();
  std::array<int64_t, 2 * kStats> sums{};
  for (size_t s = 0; s < lists_.sentences; ++s) {
    lists_.Add(AddSentence(scores, slopes, lists_.offsets[s], lists_.offsets[s + 1]), 1,
               sums.data());
  }
  std::sort(crossings_.begin(), crossings_.end(),
            [](const Crossing& a, const Crossing& b) { return a.step < b.step; });

  Best best{0, -INFINITY};
  double here = -INFINITY;
  for (size_t i = 0; i <= crossings_.size(); ++i) {
    double low = i ? crossings_[i - 1].step : -INFINITY;
    double high = i < crossings_.size() ? crossings_[i].step : INFINITY;
    bool around_zero = low <= 0 && 0 < high;
    if (around_zero || high - low >= kNarrowest) {
      double objective = lists_.Objective(sums.data());
      double step = !i                       ? high - kOvershoot
                    : i == crossings_.size() ? low + kOvershoot
                                             : (low + high) / 2;
      if (around_zero) here = objective;
      if (objective > best.objective ||
          (objective == best.objective && std::abs(step) < std::abs(best.step))) {
        best = {step, objective};
      }
    }
    if (i == crossings_.size()) break;
    if (i + kAhead < crossings_.size()) {
      __builtin_prefetch(lists_.stats + crossings_[i + kAhead].to * lists_.width());
      __builtin_prefetch(lists_.stats + crossings_[i + kAhead].from * lists_.width());
    }
    lists_.Add(crossings_[i].from, -1, sums.data());
    lists_.Add(crossings_[i].to, 1, sums.data());
  }
  return best.objective > here ? best : Best{0, here};
}

}  // namespace tuning
