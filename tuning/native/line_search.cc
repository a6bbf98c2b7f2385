#include "tuning/native/line_search.hh"

#include <algorithm>

namespace tuning {
namespace {

// Narrower intervals are noise of the features' rounding. Weights sum to about 1.
constexpr double kNarrowest = 1e-5;
// How far a step goes into an interval that has no end.
constexpr double kOvershoot = 0.05;

}  // namespace

// Adds the crossings between two lines of the envelope. Only lines above their crossing can lie
// between them, and the highest of those does, as in Quickhull; so no sorting is needed.
// The candidates are candidates_[first, last); the space behind them is free.
void LineSearch::Envelope(uint32_t left, uint32_t right, size_t first, size_t last) {
  while (slopes_[left] < slopes_[right]) {
    double step = (scores_[left] - scores_[right]) / (double{slopes_[right]} - slopes_[left]);
    double level = scores_[left] + step * slopes_[left], highest = level;
    uint32_t middle = left;
    size_t end = last;
    if (candidates_.size() < 2 * last - first) candidates_.resize(2 * last - first);
    for (size_t i = first; i < last; ++i) {
      uint32_t h = candidates_[i];
      double value = scores_[h] + step * slopes_[h];
      if (value <= level || slopes_[h] <= slopes_[left] || slopes_[h] >= slopes_[right]) continue;
      candidates_[end++] = h;
      if (value > highest) highest = value, middle = h;
    }
    if (middle == left) return crossings_.push_back({step, left, right});
    Envelope(left, middle, last, end);
    left = middle, first = last, last = end;
  }
}

LineSearch::Best LineSearch::Run(const double* scores, const float* slopes) {
  scores_ = scores, slopes_ = slopes;
  crossings_.clear();
  std::array<int64_t, 2 * kStats> sums{};
  for (size_t s = 0; s < lists_.sentences; ++s) {
    uint32_t begin = lists_.offsets[s], end = lists_.offsets[s + 1];
    uint32_t left = begin, top = begin, right = begin;
    float lowest = slopes[begin], highest = lowest;
    double best = scores[begin];
    for (uint32_t h = begin + 1; h < end; ++h) {
      float slope = slopes[h];
      double score = scores[h];
      if (score > best) best = score, top = h;
      if (slope <= lowest && (slope < lowest || score > scores[left])) lowest = slope, left = h;
      if (slope >= highest && (slope > highest || score > scores[right]))
        highest = slope, right = h;
    }
    lists_.Add(left, 1, sums.data());
    // One pass without branches discards the lines below both crossings of these three.
    auto crossing = [&](uint32_t other) {
      return slopes[other] == slopes[top]
                 ? 0
                 : (scores[other] - best) / (double{slopes[top]} - slopes[other]);
    };
    double before = crossing(left), after = crossing(right);
    double level_before = best + before * slopes[top], level_after = best + after * slopes[top];
    if (candidates_.size() < end - begin) candidates_.resize(end - begin);
    size_t kept = 0;
    for (uint32_t h = begin; h < end; ++h) {
      candidates_[kept] = h;
      kept += (scores[h] + before * slopes[h] > level_before) |
              (scores[h] + after * slopes[h] > level_after);
    }
    Envelope(left, top, 0, kept);
    Envelope(top, right, 0, kept);
  }
  std::sort(crossings_.begin(), crossings_.end(),
            [](const Crossing& a, const Crossing& b) { return a.step < b.step; });

  Best best{0, -INFINITY, 0};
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
        best = {step, objective, 0};
      }
    }
    if (i == crossings_.size()) break;
    lists_.Add(crossings_[i].from, -1, sums.data());
    lists_.Add(crossings_[i].to, 1, sums.data());
  }
  best.gain = best.objective - here;
  return best.gain > 0 ? best : Best{0, here, 0};
}

}  // namespace tuning
