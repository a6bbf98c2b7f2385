#include <algorithm>

#include "moses_base/native/threads.hh"
#include "tuning/native/optimisers.hh"

namespace tuning {

Vector BatchMira(const Lists& lists, Vector weights, const Vector& free,
                 const std::vector<size_t>& visits, double largest_step, double decay) {
  using Sums = std::array<double, 2 * kStats>;
  // A sentence is scored within a fading document of earlier oracles (Chiang et al. 2008).
  Sums background;
  background.fill(1);
  auto gain = [&](size_t hypothesis) {
    Sums sums = background;
    lists.Add(hypothesis, 1, sums.data());
    return lists.Objective(sums.data()) * sums[kReferenceLength];
  };

  Vector total(weights.size()), difference(weights.size()), best = weights;
  double best_objective = -INFINITY;
  for (size_t visit = 0; visit < visits.size(); ++visit) {
    base::PollInterrupt();
    size_t begin = lists.offsets[visits[visit]], end = lists.offsets[visits[visit] + 1];
    size_t hope = begin, fear = begin;
    double best_hope = -INFINITY, best_fear = -INFINITY;
    for (size_t h = begin; h < end; ++h) {
      double score = lists.Score(h, weights.data()), bleu = gain(h);
      if (score + bleu > best_hope) best_hope = score + bleu, hope = h;
      if (score - bleu > best_fear) best_fear = score - bleu, fear = h;
    }
    double loss = gain(hope) - gain(fear) - lists.Score(hope, weights.data()) +
                  lists.Score(fear, weights.data());
    double norm = 0;
    for (size_t d = 0; d < weights.size(); ++d) {
      difference[d] = free[d] * (lists.features[hope * lists.dimensions + d] -
                                 lists.features[fear * lists.dimensions + d]);
      norm += difference[d] * difference[d];
    }
    double step = loss > 0 && norm > 0 ? std::min(largest_step, loss / norm) : 0;
    for (size_t d = 0; d < weights.size(); ++d) total[d] += weights[d] += step * difference[d];
    for (double& count : background) count *= decay;
    lists.Add(hope, 1, background.data());

    if ((visit + 1) % lists.sentences != 0) continue;
    Vector average = weights;
    for (size_t d = 0; d < weights.size(); ++d) {
      if (free[d]) average[d] = total[d] / (visit + 1);
    }
    if (double objective = lists.Evaluate(average.data()); objective > best_objective) {
      best_objective = objective, best = average;
    }
  }
  return best;
}

}  // namespace tuning
