#include "moses_ext/decoder/native/output/search_graph.hh"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace decoder {

SearchGraph::SearchGraph(const std::vector<const Hypothesis*>& complete, int words) {
  std::unordered_map<const Hypothesis*, int> numbers;
  for (const Hypothesis* winner : complete) nodes.push_back({winner, words, 0});
  for (size_t next = 0; next < nodes.size(); ++next) {
    for (const Hypothesis* arc = nodes[next].winner; arc && arc->previous; arc = arc->alternative) {
      if (!numbers.emplace(arc->previous, 0).second) continue;
      nodes.push_back({arc->previous, nodes[next].covered - arc->range.size(), -INFINITY});
    }
  }
  std::stable_sort(nodes.begin(), nodes.end(),
                   [](const Node& a, const Node& b) { return a.covered < b.covered; });
  for (size_t number = 0; number < nodes.size(); ++number) {
    numbers[nodes[number].winner] = number;
    for (auto* arc = nodes[number].winner; arc && arc->previous; arc = arc->alternative) {
      arcs.push_back({numbers[arc->previous], static_cast<int>(number), arc});
    }
  }
  for (size_t number = arcs.size(); number-- > 0;) {
    Node& from = nodes[arcs[number].from];
    float rest = arcs[number].score() + nodes[arcs[number].to].rest;
    if (rest >= from.rest) from.rest = rest, from.best_arc = number;
  }
}

std::string SearchGraph::Print() const {
  // A hypothesis is known by the number of its arc, counted from 1.
  std::vector<int> winner_ids(nodes.size());
  std::string out = "hyp=0 stack=0\n";
  auto integer = [&](const char* label, int value) {
    base::AppendInteger(out.append(label), value);
  };
  auto number = [&](const char* label, float value) {
    base::AppendFloat(out.append(label), value);
  };
  int id = 0;
  for (const Arc& arc : arcs) {
    const Node& node = nodes[arc.to];
    const Hypothesis& hypothesis = *arc.hypothesis;
    bool is_winner = &hypothesis == node.winner;
    integer("hyp=", ++id);
    if (is_winner) winner_ids[arc.to] = id;
    integer(" stack=", node.covered);
    integer(" back=", winner_ids[arc.from]);
    number(" score=", hypothesis.score);
    number(" transition=", arc.score());
    if (!is_winner) integer(" recombined=", winner_ids[arc.to]);
    integer(" forward=", node.best_arc < 0 ? -1 : node.best_arc + 1);
    number(" fscore=", node.rest);
    integer(" covered=", hypothesis.range.begin);
    integer("-", hypothesis.range.end - 1);
    out.append(" out=").append(hypothesis.option->text).push_back('\n');
  }
  return out;
}

}  // namespace decoder
