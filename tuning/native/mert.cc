#include <algorithm>

#include "moses_base/native/threads.hh"
#include "tuning/native/line_search.hh"
#include "tuning/native/optimisers.hh"

namespace tuning {
namespace {

using Columns = std::vector<std::vector<float>>;

double Norm(const Vector& weights) {
  double sum = 0;
  for (double weight : weights) sum += std::abs(weight);
  return sum;
}

// For each vector, its product with the features of each hypothesis less its sentence's first.
Columns Project(const Lists& lists, const std::vector<Vector>& vectors, size_t threads) {
  Columns products(vectors.size());
  base::ParallelFor(vectors.size(), threads,
                    [&](size_t v, size_t) { products[v].resize(lists.size()); });
  Columns scratch(threads);
  base::ParallelFor(lists.sentences, threads, [&](size_t s, size_t worker) {
    size_t begin = lists.offsets[s], size = lists.offsets[s + 1] - begin;
    const float* rows = lists.features + begin * lists.dimensions;
    std::vector<float>& column = scratch[worker];
    column.resize(size);
    for (size_t d = 0; d < lists.dimensions; ++d) {
      for (size_t h = 0; h < size; ++h) column[h] = rows[h * lists.dimensions + d] - rows[d];
      for (size_t v = 0; v < vectors.size(); ++v) {
        float weight = vectors[v][d], *out = &products[v][begin];
        for (size_t h = 0; h < size; ++h) out[h] += weight * column[h];
      }
    }
  });
  return products;
}

}  // namespace

std::vector<std::pair<Vector, double>> Climb(const Lists& lists, const std::vector<Vector>& starts,
                                             const std::vector<Vector>& directions, bool normalise,
                                             size_t threads) {
  const Columns slopes = Project(lists, directions, threads);
  Columns all_scores = Project(lists, starts, threads);
  std::vector<std::pair<Vector, double>> ends(starts.size());
  base::ParallelFor(starts.size(), threads, [&](size_t start, size_t) {
    LineSearch search(lists);
    Vector weights = starts[start];
    std::vector<float> scores = std::move(all_scores[start]);
    for (size_t i = 0; i < directions.size(); ++i) {
      size_t d = (start + i) % directions.size();
      double step = search.Run(scores.data(), slopes[d].data()).step;
      Vector moved = weights;
      for (size_t k = 0; k < moved.size(); ++k) moved[k] += step * directions[d][k];
      if (step == 0 || Norm(moved) == 0) continue;
      double scale = normalise ? 1 / Norm(moved) : 1;
      for (size_t k = 0; k < moved.size(); ++k) weights[k] = scale * moved[k];
      float keep = scale, add = scale * step;
      const float* slope = slopes[d].data();
      for (size_t h = 0; h < scores.size(); ++h) scores[h] = keep * scores[h] + add * slope[h];
    }
    ends[start] = {weights, lists.Evaluate(weights.data())};
  });
  return ends;
}

}  // namespace tuning
