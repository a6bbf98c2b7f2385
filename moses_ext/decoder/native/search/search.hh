// Phrase-based beam search (Koehn 2004), with cube pruning (Huang and Chiang 2007) as an option.
//
// Stacks are filled one at a time. The survivors of a stack are grouped by the words they cover,
// and each group sends an edge to a later stack for every span that may follow.
#pragma once

#include <deque>
#include <vector>

#include "moses_ext/decoder/native/features/distortion.hh"
#include "moses_ext/decoder/native/features/merges.hh"
#include "moses_ext/decoder/native/search/constraints.hh"
#include "moses_ext/decoder/native/search/hypothesis.hh"
#include "moses_ext/decoder/native/search/ranking.hh"
#include "moses_ext/decoder/native/search/stack.hh"
#include "moses_ext/decoder/native/search/transitions.hh"

namespace decoder {

class Search {
 public:
  Search(const Model& model, const Settings& settings, const Input& input, const Sentence& sentence,
         MergeScorer& merges);

  // Returns the complete hypotheses, best first; they live as long as this object.
  // There are none only if walls, zones or a lattice led every hypothesis into a dead end.
  std::vector<const Hypothesis*> Run();

 private:
  struct Group {
    uint64_t coverage;  // A hash of the covered words.
    Gaps gaps;
    std::vector<const Hypothesis*> members;  // Best first.
  };

  struct Edge {
    const Group* from;
    const Span* span;
    float future;       // Of the words that stay open.
    Range gap;          // The one that holds the span.
    uint64_t coverage;  // After the span.
    uint64_t key;       // The part of the recombination key that all its hypotheses share.
  };

  // A step is a hypothesis about to take an edge, with the scores that need no option.
  struct Step {
    const Hypothesis* from;
    float score;
    Orientation backward, hier_backward;
  };

  // In cube pruning, a cell is a step with one option.
  struct Cell {
    uint32_t edge, step, option;
    float score;
    States states;
  };

  template <bool kPlain>
  bool Prepare(const Hypothesis& from, const Edge& edge, Step& step) const;
  float WithReordering(const Step& step, const Option& option) const;
  uint32_t AddPlacedScores(const Step& step, const Edge& edge, uint32_t index, float& score);
  template <bool kPlain>
  void Add(const Step& step, uint32_t edge, const Option& option, float score, States states);
  template <bool kPlain>
  void FillByBeam();
  template <bool kPlain>
  void FillByCubePruning();
  void SendEdges(const Group& group);
  void GroupSurvivors(const std::vector<const Hypothesis*>& survivors);

  const Settings& settings_;
  const Sentence& sentence_;
  MergeScorer& merges_;
  Constraints constraints_;
  Distortion distortion_;
  int distortion_limit_;
  bool lexicalised_, hierarchical_ = false, tracks_blocks_;
  Transitions target_features_, placed_features_;
  std::deque<Hypothesis> hypotheses_;
  std::deque<Block> blocks_;
  std::deque<Group> groups_;
  Stack<Hypothesis> stack_;
  base::FlatMap<> group_numbers_;
  std::vector<std::vector<Edge>> edges_;  // By the stack that they lead to.
  int covered_ = 0;                       // The stack being filled.
  std::vector<Step> steps_;
  std::vector<Cell> cells_;
  RankedHeap frontier_;
};

// Both ways to fill a stack run the following in their inner loops. With kPlain, they are compiled
// for a system without blocks and without features that read positions.

template <bool kPlain>
inline bool Search::Prepare(const Hypothesis& from, const Edge& edge, Step& step) const {
  Range next = edge.span->range;
  const Gaps& gaps = edge.from->gaps;
  if (distortion_.Jump(from.range.end, next.begin) > distortion_limit_) return false;
  float score =
      from.score - distortion_.weight() * distortion_.Cost(from.range, next, gaps[0].begin);
  step = {&from, score, Orient(from.range, next), kMonotone};
  if (from.option) step.score += from.option->reordering[kForward][step.backward];
  if (kPlain) return true;
  if (hierarchical_) {
    step.hier_backward = OrientHierBackward(from.blocks, next);
    auto is_open = [&](int at) { return OpenWords(gaps, {at, at + 1}) > 0; };
    Orientation forward = OrientHierForward(from.range, next, is_open);
    if (from.option) step.score += from.option->reordering[kHierForward][forward];
  }
  // An ITG can still join all blocks if the next phrase lies in a gap beside the last block
  // (Feng et al. 2010).
  return !settings_.itg_constraint || !from.blocks || AreNeighbours(from.blocks->range, edge.gap);
}

// Returns the score of everything but the option's own score and the stateful features.
inline float Search::WithReordering(const Step& step, const Option& option) const {
  return step.score + option.reordering[kBackward][step.backward] +
         option.reordering[kHierBackward][step.hier_backward];
}

// Adds the scores of the features that read positions, and returns their next state.
inline uint32_t Search::AddPlacedScores(const Step& step, const Edge& edge, uint32_t index,
                                        float& score) {
  if (placed_features_.empty()) return Transitions::kStart;
  Transitions::Transition placed = placed_features_.FollowAt(
      step.from->states.placed, *edge.span, index, edge.from->gaps, edge.from->coverage);
  score += placed.score;
  return placed.state;
}

template <bool kPlain>
inline void Search::Add(const Step& step, uint32_t edge, const Option& option, float score,
                        States states) {
  const Edge& taken = edges_[covered_][edge];
  Hypothesis next{score, score + taken.future, step.from, &option, taken.span->range, edge, states};
  next.key = base::HashCombine(taken.key ^ option.forward_hash,
                               uint64_t{states.placed} << 32 | states.target);
  if (!kPlain && tracks_blocks_) {
    next.blocks = Shift(step.from->blocks, next.range, option.words(), blocks_);
    next.key = base::HashCombine(next.key, next.blocks->hash);
    if (merges_.active()) {  // Classifiers are slow, so only hypotheses that got this far ask them.
      next.score += merges_.ScoreShift(next, covered_ == sentence_.size());
      next.total = next.score + taken.future;
    }
  }
  stack_.Add(next);
}

}  // namespace decoder
