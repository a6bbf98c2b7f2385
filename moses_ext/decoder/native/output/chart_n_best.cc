#include "moses_ext/decoder/native/output/chart_n_best.hh"

#include <algorithm>
#include <deque>
#include <optional>

#include "moses_base/native/flat_map.hh"

namespace decoder {
namespace {

// `item` over the trees of these ranks under its two parts.
struct Tree {
  float score;
  uint32_t left_rank = 0, right_rank = 0;
  const Item* item;
  uint64_t text = 0, text_factor = 1;  // As in Option.

  bool operator<(const Tree& other) const { return score < other.score; }
};

struct Node {
  std::vector<Tree> found, candidates;
  std::optional<Tree> taken;  // Its successors are not yet among the candidates.

  void Offer(float score, uint32_t left_rank, uint32_t right_rank, const Item* item) {
    candidates.push_back({score, left_rank, right_rank, item});
    std::push_heap(candidates.begin(), candidates.end());
  }

  void OfferAll(const Item* winner) {
    for (const Item* item = winner; item; item = item->alternative) Offer(item->score, 0, 0, item);
  }
};

class Enumerator {
 public:
  // With `merge`, each node keeps only the best tree of a string.
  explicit Enumerator(bool merge) : merge_(merge) {}

  std::optional<Tree> Ranked(Node& node, size_t rank) {
    while (node.found.size() <= rank) {
      if (std::optional<Tree> taken = std::exchange(node.taken, std::nullopt)) {
        OfferPair(node, taken->item, taken->left_rank, taken->right_rank + 1);
        if (taken->right_rank == 0) OfferPair(node, taken->item, taken->left_rank + 1, 0);
      }
      if (node.candidates.empty()) return std::nullopt;
      std::pop_heap(node.candidates.begin(), node.candidates.end());
      Tree tree = node.candidates.back();
      node.candidates.pop_back();
      if (tree.item->left) {
        Tree left = *Ranked(NodeOf(tree.item->left), tree.left_rank);
        Tree right = *Ranked(NodeOf(tree.item->right), tree.right_rank);
        tree.text = left.text * right.text_factor + right.text;
        tree.text_factor = left.text_factor * right.text_factor;
        node.taken = tree;
      } else if (const Option* option = tree.item->first.option) {
        tree.text = option->text_hash, tree.text_factor = option->text_factor;
      }
      uint64_t key = base::HashCombine(tree.text, reinterpret_cast<uintptr_t>(&node));
      if (!merge_ || seen_.Insert(key, 0).second) node.found.push_back(tree);
    }
    return node.found[rank];
  }

  void Trace(const Tree& tree, std::vector<Hypothesis>& phrases) {
    if (tree.item->left) {
      Trace(NodeOf(tree.item->left).found[tree.left_rank], phrases);
      Trace(NodeOf(tree.item->right).found[tree.right_rank], phrases);
    } else if (const Option* option = tree.item->first.option) {
      phrases.push_back({0, 0, nullptr, option, tree.item->range});
    }
  }

 private:
  void OfferPair(Node& node, const Item* item, uint32_t left_rank, uint32_t right_rank) {
    std::optional<Tree> left = Ranked(NodeOf(item->left), left_rank);
    std::optional<Tree> right = Ranked(NodeOf(item->right), right_rank);
    if (!left || !right) return;
    float loss = (item->left->score - left->score) + (item->right->score - right->score);
    node.Offer(item->score - loss, left_rank, right_rank, item);
  }

  Node& NodeOf(const Item* winner) {
    uint64_t key = base::HashCombine(0, reinterpret_cast<uintptr_t>(winner));
    auto [number, added] = numbers_.Insert(key, nodes_.size());
    if (added) nodes_.emplace_back().OfferAll(winner);
    return nodes_[number];
  }

  bool merge_;
  std::deque<Node> nodes_;
  base::FlatMap<> numbers_, seen_;
};

}  // namespace

std::vector<std::vector<Hypothesis>> BestDerivations(const std::vector<const Item*>& complete,
                                                     size_t count, bool distinct, size_t factor) {
  Enumerator trees(distinct && factor == 0);
  Node goal;
  for (const Item* item : complete) goal.OfferAll(item);
  std::vector<std::vector<Hypothesis>> best;
  base::FlatMap<> seen;
  for (size_t rank = 0; best.size() < count && (!factor || rank < count * factor); ++rank) {
    std::optional<Tree> tree = trees.Ranked(goal, rank);
    if (!tree) break;
    if (distinct && !seen.Insert(base::HashCombine(0, tree->text), 0).second) continue;
    trees.Trace(*tree, best.emplace_back());
  }
  return best;
}

}  // namespace decoder
