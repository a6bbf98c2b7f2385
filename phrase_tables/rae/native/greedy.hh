// Trees that always join the two neighbours which reconstruct best (Koch 2015, algorithm 2).
#pragma once

#include "moses_base/native/threads.hh"
#include "phrase_tables/rae/native/best_join.hh"
#include "phrase_tables/rae/native/layers.hh"

namespace rae {

// Each step joins one pair in every sentence that is not finished, and makes one level.
template <class T>
class GreedyBuilder {
 public:
  // `nodes` starts with the leaves, and has room for the inner nodes. No sentence may be empty.
  GreedyBuilder(const Network<T>& network, Rows<T> nodes, const std::vector<int64_t>& lengths)
      : network_(network), nodes_(nodes), sentences_(lengths.size()) {
    for (size_t sentence = 0; sentence < lengths.size(); ++sentence) {
      for (int64_t i = 0; i < lengths[sentence]; ++i, ++forest_.leaves) {
        sentences_[sentence].push_back({forest_.leaves, forest_.leaves, 0});
      }
    }
    joined_ = joined_room_.Take(forest_.leaves, nodes.width);
  }

  Forest Build() {
    for (std::vector<Block>& blocks : sentences_) {
      for (size_t i = 0; i + 1 < blocks.size(); ++i) untried_.push_back(&blocks[i]);
    }
    while (!untried_.empty()) {
      base::PollInterrupt();
      TryJoining();
      for (std::vector<Block>& blocks : sentences_) {
        if (blocks.size() > 1) JoinBest(blocks);
      }
      forest_.level_ends.push_back(forest_.inner());
    }
    return forest_;
  }

  std::vector<int64_t> Roots() const {
    std::vector<int64_t> roots;
    for (const std::vector<Block>& blocks : sentences_) roots.push_back(blocks[0].node);
    return roots;
  }

 private:
  struct Block {
    size_t node;
    size_t first_leaf;  // Its row of `joined_` has what this block and the next would become.
    T error;            // Of that join.
  };

  void TryJoining() {
    size_t d = nodes_.width;
    Rows<T> pairs = pair_room_.Take(untried_.size(), 2 * d);
    Rows<T> parents = parent_room_.Take(untried_.size(), d);
    Rows<T> decoded = decoded_room_.Take(untried_.size(), 2 * d);
    for (size_t row = 0; row < untried_.size(); ++row) {
      std::copy_n(nodes_[untried_[row][0].node], d, pairs[row]);
      std::copy_n(nodes_[untried_[row][1].node], d, pairs[row] + d);
    }
    network_.encoder.Forward(pairs, parents);
    for (size_t row = 0; row < untried_.size(); ++row) {
      network_.Scale(parents[row], parents[row]);
      std::copy_n(parents[row], d, joined_[untried_[row]->first_leaf]);
    }
    network_.decoder.Forward(parents, decoded);
    for (size_t row = 0; row < untried_.size(); ++row) {
      AddScaled(decoded[row], pairs[row], T{-1}, 2 * d);
      untried_[row]->error = Dot(decoded[row], decoded[row], 2 * d);
    }
    untried_.clear();
  }

  void JoinBest(std::vector<Block>& blocks) {
    auto error = [&](size_t place) { return blocks[place].error; };
    auto best = blocks.begin() + BestJoin(blocks.size() - 1, error);
    size_t parent = forest_.leaves + forest_.inner();
    forest_.children.push_back(best[0].node);
    forest_.children.push_back(best[1].node);
    std::copy_n(joined_[best->first_leaf], nodes_.width, nodes_[parent]);
    best->node = parent;
    blocks.erase(best + 1);
    if (best != blocks.begin()) untried_.push_back(&best[-1]);
    if (best + 1 != blocks.end()) untried_.push_back(&best[0]);
  }

  const Network<T>& network_;
  Rows<T> nodes_, joined_;
  std::vector<std::vector<Block>> sentences_;
  std::vector<Block*> untried_;  // Blocks whose join with the next is new.
  Forest forest_;
  // Kept for the thread's next batch: fresh pages would cost as much as the arithmetic.
  static inline thread_local Buffer<T> joined_room_, pair_room_, parent_room_, decoded_room_;
};

}  // namespace rae
