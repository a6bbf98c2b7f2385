#include <algorithm>

#include "moses_base/native/threads.hh"
#include "tuning/native/optimisers.hh"

namespace tuning {
namespace {

// Holds the features of one hypothesis less those of another, at the places that either has.
class Difference {
 public:
  explicit Difference(size_t weights) : values_(weights), listed_(weights) {}

  void Set(const Lists& lists, size_t better, size_t worse) {
    for (size_t d : places_) values_[d] = 0, listed_[d] = false;
    places_.clear();
    lists.ForEachFeature(better, [&](size_t d, float value) { Add(d, value); });
    lists.ForEachFeature(worse, [&](size_t d, float value) { Add(d, -value); });
  }

  const std::vector<size_t>& places() const { return places_; }
  double operator[](size_t d) const { return values_[d]; }

 private:
  void Add(size_t d, float value) {
    if (!listed_[d]) places_.push_back(d);
    listed_[d] = true;
    values_[d] += value;
  }

  std::vector<float> values_;
  std::vector<bool> listed_;
  std::vector<size_t> places_;
};

}  // namespace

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

  // total[d] is the sum of weight d after each of the first summed[d] visits. It catches up only
  // when the weight changes or is averaged, so that a visit never touches all sparse weights.
  Vector total(weights.size());
  std::vector<size_t> summed(weights.size());
  auto catch_up = [&](size_t d, size_t visits_done) {
    total[d] += weights[d] * (visits_done - summed[d]);
    summed[d] = visits_done;
  };

  Difference difference(weights.size());
  Vector best = weights;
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
    difference.Set(lists, hope, fear);
    double norm = 0;
    for (size_t d : difference.places()) norm += free[d] * difference[d] * difference[d];
    double step = loss > 0 && norm > 0 ? std::min(largest_step, loss / norm) : 0;
    for (size_t d : difference.places()) {
      catch_up(d, visit);
      weights[d] += step * free[d] * difference[d];
    }
    for (double& count : background) count *= decay;
    lists.Add(hope, 1, background.data());

    const bool epoch_is_over = (visit + 1) % lists.sentences == 0;
    if (!epoch_is_over) continue;
    Vector average = weights;
    for (size_t d = 0; d < weights.size(); ++d) {
      catch_up(d, visit + 1);
      if (free[d]) average[d] = total[d] / (visit + 1);
    }
    if (double objective = lists.Evaluate(average.data()); objective > best_objective) {
      best_objective = objective, best = average;
    }
  }
  return best;
}

}  // namespace tuning
