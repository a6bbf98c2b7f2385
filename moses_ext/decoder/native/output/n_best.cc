#include "moses_ext/decoder/native/output/n_best.hh"

#include <algorithm>
#include <deque>
#include <optional>

#include "moses_base/native/flat_map.hh"

namespace decoder {
namespace {

// A way to reach a node: over `last`, after the path of that rank to last->previous.
struct Path {
  float score;
  uint32_t rank;
  const Hypothesis* last;
  uint64_t text;

  bool operator<(const Path& other) const { return score < other.score; }
};

struct Node {
  std::vector<Path> found, candidates;
  std::optional<Path> taken;  // Its successor is not yet among the candidates.
};

class Enumerator {
 public:
  // With `merge`, each node keeps only the best path of a string. That loses no distinct
  // translation, and keeps the work small where very many derivations give one string.
  Enumerator(const std::vector<const Hypothesis*>& complete, bool merge) : merge_(merge) {
    for (const Hypothesis* hypothesis : complete) AddArcs(hypothesis, goal_);
  }

  std::optional<Path> Complete(size_t rank) { return Ranked(goal_, rank); }

  Derivation Trace(Path path) {
    Derivation derivation;
    for (; path.last->previous; path = NodeOf(path.last->previous).found[path.rank]) {
      derivation.push_back(path.last);
    }
    std::reverse(derivation.begin(), derivation.end());
    return derivation;
  }

 private:
  static void AddArcs(const Hypothesis* winner, Node& node) {
    for (const Hypothesis* arc = winner; arc; arc = arc->alternative) {
      node.candidates.push_back({arc->score, 0, arc, 0});
      std::push_heap(node.candidates.begin(), node.candidates.end());
    }
  }

  Node& NodeOf(const Hypothesis* winner) {
    uint64_t key = base::HashCombine(0, reinterpret_cast<uintptr_t>(winner));
    auto [number, added] = numbers_.Insert(key, nodes_.size());
    if (added) AddArcs(winner, nodes_.emplace_back());
    return nodes_[number];
  }

  // Recurses once for each phrase, so no deeper than the sentence is long.
  std::optional<Path> Ranked(Node& node, size_t rank) {
    while (node.found.size() <= rank) {
      if (std::optional<Path> taken = std::exchange(node.taken, std::nullopt)) {
        const Hypothesis* previous = taken->last->previous;
        if (std::optional<Path> next = Ranked(NodeOf(previous), taken->rank + 1)) {
          float score = taken->last->score + (next->score - previous->score);
          node.candidates.push_back({score, taken->rank + 1, taken->last, 0});
          std::push_heap(node.candidates.begin(), node.candidates.end());
        }
      }
      if (node.candidates.empty()) return std::nullopt;
      std::pop_heap(node.candidates.begin(), node.candidates.end());
      Path path = node.candidates.back();
      node.candidates.pop_back();
      if (path.last->previous) {
        const Option& option = *path.last->option;
        path.text = Ranked(NodeOf(path.last->previous), path.rank)->text * option.text_factor +
                    option.text_hash;
        node.taken = path;
      }
      uint64_t key = base::HashCombine(path.text, reinterpret_cast<uintptr_t>(&node));
      if (!merge_ || seen_.Insert(key, 0).second) node.found.push_back(path);
    }
    return node.found[rank];
  }

  bool merge_;
  Node goal_;
  std::deque<Node> nodes_;
  base::FlatMap<> numbers_, seen_;
};

}  // namespace

std::vector<Derivation> BestDerivations(const std::vector<const Hypothesis*>& complete,
                                        size_t count, bool distinct, size_t factor) {
  Enumerator paths(complete, distinct && factor == 0);
  std::vector<Derivation> best;
  base::FlatMap<> seen;
  for (size_t rank = 0; best.size() < count && (!factor || rank < count * factor); ++rank) {
    std::optional<Path> path = paths.Complete(rank);
    if (!path) break;
    if (!distinct || seen.Insert(base::HashCombine(0, path->text), 0).second) {
      best.push_back(paths.Trace(*path));
    }
  }
  return best;
}

}  // namespace decoder
