#include <atomic>

#include "moses_base/native/threads.hh"
#include "tuning/native/line_search.hh"
#include "tuning/native/optimisers.hh"

namespace tuning {
namespace {

// A thousandth of a BLEU point; smaller gains are taken, but do not prolong the search.
constexpr double kWorthwhile = 1e-5;
constexpr size_t kMaxTurns = 50;

double Norm(const Vector& weights) {
  double sum = 0;
  for (double weight : weights) sum += std::abs(weight);
  return sum;
}

void ClimbFrom(const Lists& lists, const std::vector<Vector>& directions,
               const std::vector<std::vector<float>>& slopes, bool normalise, size_t first,
               const std::atomic<bool>& stop, Vector& weights) {
  LineSearch search(lists);
  Vector scores(lists.size());
  for (size_t h = 0; h < scores.size(); ++h) scores[h] = lists.Score(h, weights.data());
  size_t idle = 0, count = directions.size();
  for (size_t i = 0; idle < count && i < kMaxTurns * count && !stop; ++i) {
    base::PollInterrupt();
    size_t d = (first + i) % count;
    LineSearch::Best best = search.Run(scores.data(), slopes[d].data());
    idle = best.gain > kWorthwhile ? 1 : idle + 1;
    if (best.step == 0) continue;
    Vector moved = weights;
    for (size_t k = 0; k < moved.size(); ++k) moved[k] += best.step * directions[d][k];
    if (Norm(moved) == 0) continue;
    double scale = normalise ? 1 / Norm(moved) : 1;
    for (size_t k = 0; k < moved.size(); ++k) weights[k] = scale * moved[k];
    for (size_t h = 0; h < scores.size(); ++h)
      scores[h] = scale * (scores[h] + best.step * slopes[d][h]);
  }
}

}  // namespace

std::vector<Vector> Climb(const Lists& lists, std::vector<Vector> starts,
                          const std::vector<Vector>& directions, bool normalise, size_t threads) {
  std::vector<std::vector<float>> slopes(directions.size(), std::vector<float>(lists.size()));
  base::ParallelRanges(lists.size(), 1024, threads, [&](size_t begin, size_t end, size_t) {
    for (size_t d = 0; d < directions.size(); ++d) {
      for (size_t h = begin; h < end; ++h) slopes[d][h] = lists.Score(h, directions[d].data());
    }
  });
  std::atomic<bool> stop{false};
  base::ParallelFor(starts.size(), threads, [&](size_t start, size_t) {
    try {
      ClimbFrom(lists, directions, slopes, normalise, start, stop, starts[start]);
    } catch (...) {
      stop = true;  // A climb can take seconds, which is too long after Ctrl-C.
      throw;
    }
  });
  return starts;
}

}  // namespace tuning
