#include "moses_ext/selection/native/greedy.hh"

#include <algorithm>
#include <cmath>
#include <utility>

namespace selection {
namespace {

constexpr float kLineCost = 3;  // In words. The gains of very short lines are the least certain.
constexpr float kSlack = 0.05;  // A line this close to the best bound is good enough.
constexpr double kRoundGrowth = 1.6, kFirstRoundWords = 3000;

struct Candidate {
  float merit;
  uint32_t line;

  bool operator<(const Candidate& other) const {
    return merit < other.merit || (merit == other.merit && line > other.line);
  }
};

}  // namespace

// Gains mostly shrink as the selection grows, so within a round only the top of the heap is
// measured again (Minoux 1978). Some do rise, so each round starts by measuring all of them.
std::vector<int64_t> GreedyOrder(const NgramIndex& index, const ByOrder<const float*>& expected,
                                 size_t candidates, Quota quota, size_t most, size_t threads) {
  GainModel model(index, expected);
  auto merit = [&](size_t line) {
    return model.Gain(line) / (quota.word_counts[line] + kLineCost);
  };
  std::vector<bool> taken(candidates);
  std::vector<Candidate> heap;
  std::vector<int64_t> order;
  auto done = [&] { return quota.Met() || order.size() >= std::min(most, candidates); };
  for (int64_t words = 0; !done();) {
    model.Refresh();
    heap.clear();
    for (uint32_t line = 0; line < candidates; ++line) {
      if (!taken[line]) heap.push_back({0, line});
    }
    base::ParallelRanges(heap.size(), 256, threads, [&](size_t from, size_t to, size_t) {
      for (size_t i = from; i < to; ++i) heap[i].merit = merit(heap[i].line);
    });
    std::make_heap(heap.begin(), heap.end());
    for (int64_t until = words * kRoundGrowth + kFirstRoundWords; words < until && !done();) {
      base::PollInterrupt();
      std::pop_heap(heap.begin(), heap.end());
      Candidate& best = heap.back();
      best.merit = merit(best.line);
      if (best.merit + kSlack * std::abs(best.merit) < heap.front().merit) {
        std::push_heap(heap.begin(), heap.end());
        continue;
      }
      model.Add(best.line);
      taken[best.line] = true;
      order.push_back(best.line);
      words += quota.word_counts[best.line];
      quota.Take(best.line);
      heap.pop_back();
    }
  }
  return order;
}

}  // namespace selection
