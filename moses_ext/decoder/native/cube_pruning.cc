// Each edge is a grid of hypotheses by options, explored from its best corner.
#include <queue>

#include "moses_ext/decoder/native/search.hh"

namespace decoder {
namespace {

struct Cell {
  float total;
  uint32_t edge, step, option;
  float score;
  uint32_t lm_state;

  bool operator<(const Cell& other) const { return total < other.total; }
};

}  // namespace

// An edge's hypotheses, as a range of steps_.
struct Search::Cube {
  float bound;  // On the total of its corner.
  uint32_t edge, first, last;
};

void Search::FillByCubePruning() {
  const std::vector<Edge>& edges = edges_[covered_];
  bool completes = covered_ == sentence_.size();
  auto better = [](const Step& a, const Step& b) { return a.rank > b.rank; };

  steps_.clear();
  std::vector<Cube> closed;
  std::vector<uint32_t> last_step(edges.size());
  closed.reserve(edges.size());
  for (uint32_t number = 0; number < edges.size(); ++number) {
    const Edge& edge = edges[number];
    const Option& option = *edge.span->options[0];
    uint32_t first = steps_.size();
    float best = -INFINITY;
    for (const Hypothesis* from : edge.from->members) {
      Step step;
      if (!Prepare(*from, edge, step)) continue;
      step.rank = WithoutLm(step, option);
      best = std::max(best, step.rank);
      steps_.push_back(step);
    }
    uint32_t last = last_step[number] = steps_.size();
    if (first < last) closed.push_back({best + option.bound + edge.future, number, first, last});
  }
  auto lower = [](const Cube& a, const Cube& b) { return a.bound < b.bound; };
  std::make_heap(closed.begin(), closed.end(), lower);

  std::priority_queue<Cell> frontier;
  auto push = [&](uint32_t number, uint32_t at, uint32_t index) {
    const Span& span = *edges[number].span;
    const Step& step = steps_[at];
    const Option& option = *span.options[index];
    uint32_t state = step.from->lm_state;
    LmCache::Transition lm =
        lm_.Follow(lm_.Row(state, span, completes), index, state, option, completes);
    float score = WithoutLm(step, option) + option.score + lm.score;
    frontier.push({score + edges[number].future, number, at, index, score, lm.state});
  };
  for (size_t pops = 0; pops < settings_.pop_limit; ++pops) {
    // A corner is only scored once it could be the next cell.
    while (!closed.empty() && (frontier.empty() || closed[0].bound >= frontier.top().total)) {
      Cube cube = closed[0];
      std::pop_heap(closed.begin(), closed.end(), lower);
      closed.pop_back();
      std::sort(steps_.begin() + cube.first, steps_.begin() + cube.last, better);
      push(cube.edge, cube.first, 0);
    }
    if (frontier.empty()) break;
    Cell cell = frontier.top();
    frontier.pop();
    const std::vector<const Option*>& options = edges[cell.edge].span->options;
    if (cell.total >= stack_.threshold()) {
      Add(steps_[cell.step], cell.edge, *options[cell.option], cell.score, cell.lm_state);
    }
    // Only the first column leads to the next row, so no cell is reached twice.
    if (cell.option + 1 < options.size()) push(cell.edge, cell.step, cell.option + 1);
    if (cell.option == 0 && cell.step + 1 < last_step[cell.edge]) push(cell.edge, cell.step + 1, 0);
  }
}

}  // namespace decoder
