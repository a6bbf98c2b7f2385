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
               const Sentence& sentence, MergeScorer& merges)
    : settings_(settings),
      sentence_(sentence),
      merges_(merges),
      constraints_(input, settings.distortion_limit),
      distortion_(model, settings, sentence),
      distortion_limit_(settings.distortion_limit < 0
                            ? sentence.size()
                            : std::min(settings.distortion_limit, sentence.size())),
      lexicalised_(!model.reorderings.empty()),
      target_features_(model, Context::kTarget, sentence, settings.pop_limit == 0),
      placed_features_(model, Context::kPositions, sentence, false),
      stack_(settings.stack_size, settings.beam, settings.keeps_alternatives(), hypotheses_),
      edges_(sentence.size() + 1) {
  for (const ReorderingFeature& feature : model.reorderings) hierarchical_ |= feature.hierarchical;
  tracks_blocks_ = hierarchical_ || settings.itg_constraint || merges.active();
}

std::vector<const Hypothesis*> Search::Run() {
  std::vector<const Hypothesis*> survivors{&hypotheses_.emplace_back()};
  if (sentence_.size() == 0) return survivors;
  SendEdges(groups_.emplace_back(Group{0, {Range(0, sentence_.size())}, survivors}));
  bool plain = !tracks_blocks_ && placed_features_.empty();
  for (covered_ = 1;; ++covered_) {
    base::PollInterrupt();
    bool completes = covered_ == sentence_.size();
    target_features_.BeginStack(completes);
    placed_features_.BeginStack(completes);
    if (settings_.pop_limit) {
      plain ? FillByCubePruning<true>() : FillByCubePruning<false>();
    } else {
      plain ? FillByBeam<true>() : FillByBeam<false>();
    }
    survivors = stack_.Finish();
    if (completes) return survivors;
    GroupSurvivors(survivors);
    // A later stack takes over the memory of this one's edges.
    std::vector<Edge> used = std::move(edges_[covered_]);
    used.clear();
    auto is_unused = [](const std::vector<Edge>& edges) { return edges.capacity() == 0; };
    auto heir = std::find_if(edges_.begin() + covered_ + 1, edges_.end(), is_unused);
    if (heir != edges_.end()) *heir = std::move(used);
  }
}

void Search::GroupSurvivors(const std::vector<const Hypothesis*>& survivors) {
  constexpr size_t kUsualMembers = 8;
  size_t first_new = groups_.size();
  group_numbers_.Clear();
  for (const Hypothesis* hypothesis : survivors) {
    const Edge& edge = edges_[covered_][hypothesis->edge];
    auto [number, added] = group_numbers_.Insert(edge.coverage, groups_.size());
    if (added) {
      groups_.push_back({edge.coverage, Without(edge.from->gaps, hypothesis->range), {}});
      groups_.back().members.reserve(kUsualMembers);
    }
    groups_[number].members.push_back(hypothesis);
  }
  for (size_t number = first_new; number < groups_.size(); ++number) SendEdges(groups_[number]);
}

void Search::SendEdges(const Group& group) {
  int first_open = group.gaps[0].begin;
  // The jump back to the first open word must stay within the limit. In a lattice, far nodes can
  // lie within it.
  bool is_lattice = !sentence_.distances().empty();
  int reach = is_lattice ? sentence_.size() : first_open + distortion_limit_;
  for (const Range& gap : group.gaps) {
    float others = 0;
    for (const Range& other : group.gaps) {
      if (&other != &gap) others += sentence_.FutureCost(other.begin, other.end);
    }
    for (int begin = gap.begin; begin < gap.end && begin <= reach; ++begin) {
      for (const Span& span : sentence_.SpansFrom(begin)) {
        int end = span.range.end;
        if (end > gap.end || (begin != first_open && end > reach)) break;
        if (!constraints_.Allows(group.gaps, span.range)) continue;
        float future =
            others + sentence_.FutureCost(gap.begin, begin) + sentence_.FutureCost(end, gap.end);
        if (is_lattice) {
          bool too_far =
              begin != first_open && distortion_.Jump(end, first_open) > distortion_limit_;
          if (too_far || future == -INFINITY) continue;
        }
        uint64_t coverage = group.coverage ^ RangeHash(span.range);
        // Where the span begins matters only while a swap with it is possible.
        int swappable = lexicalised_ && begin > gap.begin ? begin : 0;
        uint64_t key = base::HashCombine(coverage, swappable << 16 | end);
        edges_[covered_ + span.range.size()].push_back({&group, &span, future, gap, coverage, key});
      }
    }
  }
}

template <bool kPlain>
void Search::FillByBeam() {
  const std::vector<Edge>& edges = edges_[covered_];
  // Promising edges go first, so that the threshold rises early.
  std::vector<std::pair<float, uint32_t>> order(edges.size());
  for (uint32_t i = 0; i < edges.size(); ++i) {
    const Hypothesis& best = *edges[i].from->members[0];
    const Span& span = *edges[i].span;
    int first_open = edges[i].from->gaps[0].begin;
    float distortion = distortion_.weight() * distortion_.Cost(best.range, span.range, first_open);
    order[i] = {distortion - best.score - span.options[0]->estimate - edges[i].future, i};
  }
  std::sort(order.begin(), order.end());
  std::vector<uint32_t> hopeful;
  for (auto [cost, number] : order) {
    const Edge& edge = edges[number];
    const Span& span = *edge.span;
    for (const Hypothesis* from : edge.from->members) {
      Step step;
      if (!Prepare<kPlain>(*from, edge, step)) continue;
      if (step.score + span.bound + edge.future < stack_.threshold()) continue;
      uint32_t row = target_features_.Row(from->states.target, span);
      auto can_stay = [&](const Option& option) {
        return WithReordering(step, option) + option.bound + edge.future >= stack_.threshold();
      };
      // The queries of a whole row are announced first, so that they wait for memory together.
      hopeful.clear();
      for (uint32_t index = 0; index < span.options.size(); ++index) {
        if (!can_stay(*span.options[index])) continue;
        target_features_.PrefetchInRow(row, index, from->states.target, *span.options[index]);
        hopeful.push_back(index);
      }
      for (uint32_t index : hopeful) {
        const Option& option = *span.options[index];
        float score = WithReordering(step, option);
        auto [target_score, target_state] =
            target_features_.Follow(row, index, from->states.target, option);
        score += option.score + target_score;
        States states{target_state};
        if (!kPlain) {
          if (score + option.placed_bound + edge.future < stack_.threshold()) continue;
          states.placed = AddPlacedScores(step, edge, index, score);
        }
        if (score + edge.future >= stack_.threshold()) {
          Add<kPlain>(step, number, option, score, states);
        }
      }
    }
  }
}

}  // namespace decoder
