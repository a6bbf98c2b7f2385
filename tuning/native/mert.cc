#include <atomic>

#include "moses_base/native/threads.hh"
#include "tuning/native/line_search.hh"
#include "tuning/native/optimisers.hh"

namespace tuning {
namespace {

// A thousandth of a BLEU point; smaller gains are taken, but do not prolong the search.
constexpr double kWorthwhile = 1e-5;

double Norm(const Vector& weights) {
  double sum = 0;
  for (double weight : weights) sum += std::abs(weight);
  return sum;
}

// Each hypothesis's features times `weights`, less the same for the sentence's first.
void Project(const Lists& lists, size_t sentence, const Vector& weights, std::vector<float>& out) {
  double first = lists.Score(lists.offsets[sentence], weights.data());
  for (int64_t h = lists.offsets[sentence]; h < lists.offsets[sentence + 1]; ++h) {
    out[h] = lists.Score(h, weights.data()) - first;
  }
}

void ClimbFrom(const Lists& lists, const std::vector<Vector>& directions,
               const std::vector<std::vector<float>>& slopes, bool normalise, size_t turns, size_t first,
               const std::atomic<bool>& stop, Vector& weights) {
  LineSearch search(lists);
  std::vector<float> scores(lists.size());
  for (size_t s = 0; s < lists.sentences; ++s) Project(lists, s, weights, scores);
  size_t idle = 0, count = directions.size();
  for (size_t i = 0; idle < count && i < turns * count && !stop; ++i) {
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
    float keep = scale, add = scale * best.step;
    const float* slope = slopes[d].data();
    for (size_t h = 0; h < scores.size(); ++h) scores[h] = keep * scores[h] + add * slope[h];
  }
}

}  // namespace

std::vector<Vector> Climb(const Lists& lists, std::vector<Vector> starts,
                          const std::vector<Vector>& directions, bool normalise, size_t turns, size_t threads) {
  std::vector<std::vector<float>> slopes(directions.size(), std::vector<float>(lists.size()));
  base::ParallelFor(lists.sentences, threads, [&](size_t s, size_t) {
    for (size_t d = 0; d < directions.size(); ++d) Project(lists, s, directions[d], slopes[d]);
  });
  std::atomic<bool> stop{false};
  base::ParallelFor(starts.size(), threads, [&](size_t start, size_t) {
    try {
      ClimbFrom(lists, directions, slopes, normalise, turns, start, stop, starts[start]);
    } catch (...) {
      stop = true;  // A climb can take seconds, which is too long after Ctrl-C.
      throw;
    }
  });
  return starts;
}

}  // namespace tuning
