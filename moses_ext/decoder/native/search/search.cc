#include "moses_ext/decoder/native/search/search.hh"

#include <numeric>

#include "moses_base/native/threads.hh"

namespace decoder {
namespace {

// XOR of these over a hypothesis's ranges depends only on the words that they cover.
uint64_t RangeHash(Range range) {
  return base::HashCombine(1, range.begin) ^ base::HashCombine(1, range.end);
}

}  // namespace

Search::Search(const Model& model, const Settings& settings, const Input& input,
               const Sentence& sentence)
    : settings_(settings),
      sentence_(sentence),
      constraints_(input, settings.distortion_limit),
      distortion_weight_(model.Weight(model.distortion)),
      lexicalised_(!model.reorderings.empty()),
      lm_(model),
      stack_(settings.stack_size, settings.beam, settings.n_best > 1 || settings.mbr_size > 1,
             hypotheses_),
      edges_(sentence.size() + 1) {
  for (const ReorderingFeature& feature : model.reorderings) hierarchical_ |= feature.hierarchical;
}

std::vector<const Hypothesis*> Search::Run() {
  std::vector<const Hypothesis*> survivors{&hypotheses_.emplace_back()};
  if (sentence_.size() == 0) return survivors;
  SendEdges(groups_.emplace_back(Group{0, {{0, sentence_.size()}}, survivors}));
  for (covered_ = 1;; ++covered_) {
    base::PollInterrupt();
    settings_.pop_limit ? FillByCubePruning() : FillByBeam();
    survivors = stack_.Finish();
    if (covered_ == sentence_.size()) return survivors;
    GroupSurvivors(survivors);
    edges_[covered_] = {};
  }
}

void Search::GroupSurvivors(const std::vector<const Hypothesis*>& survivors) {
  size_t first_new = groups_.size();
  group_numbers_.Clear();
  for (const Hypothesis* hypothesis : survivors) {
    const Edge& edge = edges_[covered_][hypothesis->edge];
    auto [number, added] = group_numbers_.Insert(edge.coverage, groups_.size());
    if (added) {
      Group& group = groups_.emplace_back(Group{edge.coverage, {}, {}});
      group.gaps.reserve(edge.from->gaps.size() + 1);
      group.members.reserve(8);
      Range taken = hypothesis->range;
      for (Range gap : edge.from->gaps) {
        if (gap.begin < taken.begin)
          group.gaps.push_back({gap.begin, std::min(gap.end, taken.begin)});
        if (gap.end > taken.end) group.gaps.push_back({std::max(gap.begin, taken.end), gap.end});
      }
    }
    groups_[number].members.push_back(hypothesis);
  }
  for (size_t number = first_new; number < groups_.size(); ++number) SendEdges(groups_[number]);
}

void Search::SendEdges(const Group& group) {
  Gaps gaps{group.gaps.data(), group.gaps.data() + group.gaps.size()};
  int first_open = group.gaps[0].begin;
  // The jump back to the first open word must stay within the limit.
  int reach =
      settings_.distortion_limit < 0 ? sentence_.size() : first_open + settings_.distortion_limit;
  for (const Range& gap : gaps) {
    float others = 0;
    for (const Range& other : gaps) {
      if (&other != &gap) others += sentence_.FutureCost(other.begin, other.end);
    }
    for (int begin = gap.begin; begin < gap.end && begin <= reach; ++begin) {
      for (const Span& span : sentence_.SpansFrom(begin)) {
        int end = span.range.end;
        if (end > gap.end || (begin != first_open && end > reach)) break;
        if (!constraints_.Allows(gaps, span.range)) continue;
        float future =
            others + sentence_.FutureCost(gap.begin, begin) + sentence_.FutureCost(end, gap.end);
        uint64_t coverage = group.coverage ^ RangeHash(span.range);
        // Where the span begins matters only while a swap with it is possible.
        int swappable = lexicalised_ && begin > gap.begin ? begin : 0;
        uint64_t key = base::HashCombine(coverage, swappable << 16 | end);
        edges_[covered_ + span.range.size()].push_back({&group, &span, future, coverage, key});
      }
    }
  }
}

void Search::FillByBeam() {
  const std::vector<Edge>& edges = edges_[covered_];
  bool completes = covered_ == sentence_.size();
  // Promising edges go first, so that the threshold rises early.
  std::vector<std::pair<float, uint32_t>> order(edges.size());
  for (uint32_t i = 0; i < edges.size(); ++i) {
    const Hypothesis& best = *edges[i].from->members[0];
    const Span& span = *edges[i].span;
    float distortion = distortion_weight_ * std::abs(span.range.begin - best.range.end);
    order[i] = {distortion - best.score - span.options[0]->estimate - edges[i].future, i};
  }
  std::sort(order.begin(), order.end());
  for (auto [cost, number] : order) {
    const Edge& edge = edges[number];
    const Span& span = *edge.span;
    for (const Hypothesis* from : edge.from->members) {
      Step step;
      if (!Prepare(*from, edge, step)) continue;
      if (step.score + span.bound + edge.future < stack_.threshold()) continue;
      uint32_t row = lm_.Row(from->lm_state, span, completes);
      for (size_t index = 0; index < span.options.size(); ++index) {
        const Option& option = *span.options[index];
        float score = WithoutLm(step, option);
        if (score + option.bound + edge.future < stack_.threshold()) continue;
        LmCache::Transition lm = lm_.Follow(row, index, from->lm_state, option, completes);
        score += option.score + lm.score;
        if (score + edge.future >= stack_.threshold()) Add(step, number, option, score, lm.state);
      }
    }
  }
}

}  // namespace decoder
