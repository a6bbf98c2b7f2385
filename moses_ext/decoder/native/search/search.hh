// Phrase-based beam search (Koehn 2004), with cube pruning (Huang and Chiang 2007) as an option.
//
// Stacks are filled one at a time. The survivors of a stack are grouped by the words they cover,
// and each group sends an edge to a later stack for every span that may follow.
#pragma once

#include <deque>
#include <vector>

#include "moses_ext/decoder/native/search/constraints.hh"
#include "moses_ext/decoder/native/search/hypothesis.hh"
#include "moses_ext/decoder/native/search/lm_cache.hh"
#include "moses_ext/decoder/native/search/ranking.hh"
#include "moses_ext/decoder/native/search/stack.hh"

namespace decoder {

class Search {
 public:
  Search(const Model& model, const Settings& settings, const Input& input,
         const Sentence& sentence);

  // The complete hypotheses, best first; they live as long as this object.
  // Empty only if walls or zones led every hypothesis into a dead end.
  std::vector<const Hypothesis*> Run();

 private:
  struct Group {
    uint64_t coverage;  // A hash of the covered words.
    std::vector<Range> gaps;
    std::vector<const Hypothesis*> members;  // Best first.
  };

  struct Edge {
    const Group* from;
    const Span* span;
    float future;       // Of the words that stay open.
    uint64_t coverage;  // After the span.
    uint64_t key;       // The part of the recombination key that all its hypotheses share.
  };

  // A hypothesis about to take an edge, with the scores that do not depend on the option.
  struct Step {
    const Hypothesis* from;
    float score;
    Orientation backward, hier_backward;
  };

  // A step with one option, in cube pruning.
  struct Cell {
    uint32_t edge, step, option;
    float score;
    uint32_t lm_state;
  };

  bool Prepare(const Hypothesis& from, const Edge& edge, Step& step) const;
  float WithoutLm(const Step& step, const Option& option) const;
  void Add(const Step& step, uint32_t edge, const Option& option, float score, uint32_t lm_state);
  void FillByBeam();
  void FillByCubePruning();
  void SendEdges(const Group& group);
  void GroupSurvivors(const std::vector<const Hypothesis*>& survivors);

  const Settings& settings_;
  const Sentence& sentence_;
  Constraints constraints_;
  float distortion_weight_;
  bool lexicalised_, hierarchical_ = false;
  LmCache lm_;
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

// Inline because both ways to fill a stack run these in their inner loops.

inline bool Search::Prepare(const Hypothesis& from, const Edge& edge, Step& step) const {
  Range next = edge.span->range;
  int jump = std::abs(next.begin - from.range.end);
  if (settings_.distortion_limit >= 0 && jump > settings_.distortion_limit) return false;
  step = {&from, from.score - distortion_weight_ * jump, Orient(from.range, next), kMonotone};
  if (from.option) step.score += from.option->reordering[kForward][step.backward];
  if (hierarchical_) {
    step.hier_backward = OrientHierBackward(from.blocks, next);
    Gaps gaps{edge.from->gaps.data(), edge.from->gaps.data() + edge.from->gaps.size()};
    Orientation forward =
        OrientHierForward(from.range, next, [&](int at) { return gaps.OpenIn({at, at + 1}); });
    if (from.option) step.score += from.option->reordering[kHierForward][forward];
  }
  return true;
}

// Everything but the option's own score and its language models.
inline float Search::WithoutLm(const Step& step, const Option& option) const {
  return step.score + option.reordering[kBackward][step.backward] +
         option.reordering[kHierBackward][step.hier_backward];
}

inline void Search::Add(const Step& step, uint32_t edge, const Option& option, float score,
                        uint32_t lm_state) {
  const Edge& taken = edges_[covered_][edge];
  Hypothesis next{score, score + taken.future, step.from, &option, taken.span->range, lm_state,
                  edge};
  next.key = base::HashCombine(taken.key ^ option.forward_hash, lm_state);
  if (hierarchical_) {
    next.blocks = Shift(step.from->blocks, next.range, blocks_);
    next.key = base::HashCombine(next.key, next.blocks->hash);
  }
  stack_.Add(next);
}

}  // namespace decoder
