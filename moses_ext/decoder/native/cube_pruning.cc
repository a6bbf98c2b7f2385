// Each edge is a grid of hypotheses by options, explored from its best corner.
#include <queue>

#include "moses_ext/decoder/native/search.hh"

namespace decoder {
namespace {

// A cell on the frontier. It is small because most time goes into ordering these.
struct Entry {
  float total;
  uint32_t cell;

  bool operator<(const Entry& other) const { return total < other.total; }
};

struct Cell {
  uint32_t edge, step, option;
  float score;
  uint32_t lm_state;
};

// What is known of one hypothesis of a grid.
struct GridRow {
  uint32_t transitions;  // Its row in the LmCache, once `reached` is not 0.
  uint64_t reached = 0;  // A bit for each of the first options. Later ones are met from the left.
};
constexpr uint32_t kTrackedOptions = 64;

}  // namespace

void Search::FillByCubePruning() {
  const std::vector<Edge>& edges = edges_[covered_];
  bool completes = covered_ == sentence_.size();

  // The rows of an edge's grid are steps_[first_step[edge]] up to the next edge's first.
  steps_.clear();
  std::vector<uint32_t> first_step{0};
  std::vector<Entry> closed;  // Edges, by a bound on the total of their corner.
  first_step.reserve(edges.size() + 1);
  closed.reserve(edges.size());
  for (uint32_t number = 0; number < edges.size(); ++number) {
    const Edge& edge = edges[number];
    const Option& option = *edge.span->options[0];
    float best = -INFINITY;
    for (const Hypothesis* from : edge.from->members) {
      Step step;
      if (!Prepare(*from, edge, step)) continue;
      best = std::max(best, WithoutLm(step, option));
      steps_.push_back(step);
    }
    if (steps_.size() > first_step.back())
      closed.push_back({best + option.bound + edge.future, number});
    first_step.push_back(steps_.size());
  }
  std::priority_queue<Entry> unopened({}, std::move(closed)), frontier;

  std::vector<GridRow> rows(steps_.size());
  std::vector<Cell> cells;
  auto reach = [&](uint32_t number, uint32_t at, uint32_t index) {
    const Span& span = *edges[number].span;
    const Step& step = steps_[at];
    GridRow& row = rows[at];
    if (!row.reached) row.transitions = lm_.Row(step.from->lm_state, span, completes);
    if (index < kTrackedOptions) {
      if (row.reached >> index & 1) return;
      row.reached |= uint64_t{1} << index;
    }
    const Option& option = *span.options[index];
    LmCache::Transition lm =
        lm_.Follow(row.transitions, index, step.from->lm_state, option, completes);
    float score = WithoutLm(step, option) + option.score + lm.score;
    frontier.push({score + edges[number].future, static_cast<uint32_t>(cells.size())});
    cells.push_back({number, at, index, score, lm.state});
  };
  // We recombine more than Moses does. A pop that only recombines counts half, so that a stack gets
  // at least as many different hypotheses.
  for (size_t half_pops = 2; half_pops <= 2 * settings_.pop_limit; half_pops += 2) {
    // A corner is only scored once it could be the next cell.
    while (!unopened.empty() && (frontier.empty() || !(unopened.top() < frontier.top()))) {
      uint32_t number = unopened.top().cell;
      unopened.pop();
      std::sort(steps_.begin() + first_step[number], steps_.begin() + first_step[number + 1],
                [](const Step& a, const Step& b) { return a.score > b.score; });
      reach(number, first_step[number], 0);
    }
    if (frontier.empty()) break;
    Cell cell = cells[frontier.top().cell];
    const std::vector<const Option*>& options = edges[cell.edge].span->options;
    if (frontier.top().total >= stack_.threshold()) {
      size_t before = stack_.size();
      Add(steps_[cell.step], cell.edge, *options[cell.option], cell.score, cell.lm_state);
      half_pops -= stack_.size() == before;
    }
    frontier.pop();
    if (cell.option + 1 < options.size()) reach(cell.edge, cell.step, cell.option + 1);
    if (cell.option < kTrackedOptions && cell.step + 1 < first_step[cell.edge + 1]) {
      reach(cell.edge, cell.step + 1, cell.option);
    }
  }
}

}  // namespace decoder
