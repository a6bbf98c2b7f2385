// Each edge is a grid of hypotheses by options, explored from its best corner.
#include "moses_ext/decoder/native/search/search.hh"

namespace decoder {
namespace {

// Each row has a bit for each of its first options. Later ones are met from the left.
constexpr uint32_t kTrackedOptions = 64;

// We recombine more than Moses does. A pop that only recombines costs half, so that a stack gets at
// least as many different hypotheses.
constexpr size_t kPopCost = 2, kRecombinationRefund = 1;

}  // namespace

template <bool kPlain>
void Search::FillByCubePruning() {
  const std::vector<Edge>& edges = edges_[covered_];

  // The rows of an edge's grid are steps_[first_step[edge]] up to the next edge's first.
  std::vector<uint32_t> first_step(edges.size() + 1);
  RankedHeap unopened;  // Edges, by a bound on the total of their corner.
  size_t used = 0;
  for (uint32_t number = 0; number < edges.size(); ++number) {
    const Edge& edge = edges[number];
    const Option& option = *edge.span->options[0];
    steps_.resize(std::max(steps_.size(), used + edge.from->members.size()));
    float best = -INFINITY;
    size_t first = used, corner = used;
    for (const Hypothesis* from : edge.from->members) {
      Step& step = steps_[used];
      if (!Prepare<kPlain>(*from, edge, step)) continue;
      best = std::max(best, WithReordering(step, option));
      corner = step.score > steps_[corner].score ? used : corner;
      ++used;
    }
    first_step[number + 1] = used;
    if (used == first) continue;
    std::swap(steps_[first], steps_[corner]);
    unopened.Push(Ranked(best + option.bound + edge.future, number));
  }

  std::vector<uint64_t> reached(used);
  cells_.clear();
  frontier_.Clear();
  auto reach = [&](uint32_t number, uint32_t at, uint32_t index) {
    const Edge& edge = edges[number];
    const Step& step = steps_[at];
    if (index < kTrackedOptions) {
      if (reached[at] >> index & 1) return;
      reached[at] |= uint64_t{1} << index;
    }
    const Option& option = *edge.span->options[index];
    auto [target_score, target_state] =
        target_features_.FollowOne(step.from->states.target, *edge.span, index);
    float score = WithReordering(step, option) + option.score + target_score;
    uint32_t placed_state = kPlain ? 0 : AddPlacedScores(step, edge, index, score);
    frontier_.Push(Ranked(score + edge.future, cells_.size()));
    // Filling the cell in place is measurably quicker than copying one.
    Cell& cell = cells_.emplace_back();
    cell.edge = number, cell.step = at, cell.option = index;
    cell.score = score, cell.states = {target_state, placed_state};
  };
  auto prefetch = [&](uint32_t number, uint32_t at, uint32_t index) {
    if (index < kTrackedOptions && reached[at] >> index & 1) return;
    const Edge& edge = edges[number];
    States states = steps_[at].from->states;
    target_features_.Prefetch(states.target, *edge.span, index);
    if (kPlain || placed_features_.empty()) return;
    placed_features_.Prefetch(states.placed, *edge.span, index, edge.from->coverage);
  };
  const size_t budget = kPopCost * settings_.pop_limit;
  for (size_t budget_used = kPopCost; budget_used <= budget; budget_used += kPopCost) {
    // A corner is only scored once it could be the next cell.
    while (!unopened.empty() &&
           (frontier_.empty() || !ScoresLess(unopened.top(), frontier_.top()))) {
      uint32_t number = PlaceOf(unopened.top());
      unopened.Pop();
      if (!unopened.empty())
        prefetch(PlaceOf(unopened.top()), first_step[PlaceOf(unopened.top())], 0);
      reach(number, first_step[number], 0);
    }
    if (frontier_.empty()) break;
    auto [edge, step, option, score, states] = cells_[PlaceOf(frontier_.top())];
    const std::vector<const Option*>& options = edges[edge].span->options;
    // Many grids never get past their corner, so the other rows are only put in order now.
    if (option == 0 && step == first_step[edge]) {
      std::sort(steps_.begin() + step + 1, steps_.begin() + first_step[edge + 1],
                [](const Step& a, const Step& b) { return a.score > b.score; });
    }
    const bool has_next_option = option + 1 < options.size();
    const bool has_next_step = option < kTrackedOptions && step + 1 < first_step[edge + 1];
    // The neighbours' n-grams arrive from memory while the heap and the stack are updated.
    if (has_next_option) prefetch(edge, step, option + 1);
    if (has_next_step) prefetch(edge, step + 1, option);
    frontier_.Pop();
    if (score + edges[edge].future >= stack_.threshold()) {
      size_t size_before = stack_.size();
      Add<kPlain>(steps_[step], edge, *options[option], score, states);
      const bool recombined = stack_.size() == size_before;
      if (recombined) budget_used -= kRecombinationRefund;
    }
    if (has_next_option) reach(edge, step, option + 1);
    if (has_next_step) reach(edge, step + 1, option);
  }
}

template void Search::FillByCubePruning<true>();
template void Search::FillByCubePruning<false>();

}  // namespace decoder
