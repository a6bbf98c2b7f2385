#include "moses_ext/selection/native/gain_model.hh"

#include <algorithm>
#include <cmath>
#include <utility>

#include "moses_ext/selection/native/lanes.hh"

namespace selection {

namespace {

// Lines that are picked later would cause part of the dilution anyway.
constexpr float kDilutionWeight = 0.9;

Lanes Discount(const lmx::Discounts& discounts, Lanes count) {
  const auto& amount = discounts.amount;
  return count > 2 ? amount[3] : count > 1 ? amount[2] : count * amount[1];
}

}  // namespace

GainModel::GainModel(const NgramIndex& index, const ByOrder<const float*>& expected)
    : index_(index),
      expected_(expected),
      uniform_(1.0f / index.size(1)),
      repeats_(index.ending(1).size()) {
  nodes_[0].resize(1);
  const std::vector<int64_t>& starts = index.starts();
  for (int n = 1; n <= kOrder; ++n) {
    base::PollInterrupt();
    nodes_[n].resize(index.size(n));
    for (size_t id = 0; id < index.size(n); ++id) {
      nodes_[n][id].flow = nodes_[n][id].total_flow = expected[n][id];
    }
    std::vector<uint8_t> times(index.size(n));
    for (size_t line = 1; line < starts.size(); ++line) {
      int64_t first = starts[line - 1] + std::max(n - 2, 0);
      for (int64_t at = first; at < starts[line]; ++at) {
        uint8_t& earlier = times[index.ending(n)[at]];
        if (earlier) repeats_[at] = {static_cast<uint8_t>(n), earlier};
        earlier += earlier < UINT8_MAX;
      }
      for (int64_t at = first; at < starts[line]; ++at) times[index.ending(n)[at]] = 0;
    }
  }
  Refresh();
}

// Each lane takes one token.
float GainModel::Gain(size_t line) const {
  static const Node kAbsent;  // Nothing flows through it, so it gains nothing.
  size_t first = index_.starts()[line], end = index_.starts()[line + 1];
  for (int n = 2; n <= kOrder; ++n) {
    for (size_t at = first + n - 2; at < end; ++at) {
      __builtin_prefetch(&nodes_[n][index_.ending(n)[at]]);
    }
  }
  // nodes[n][lane + 1] is the n-gram that ends at a lane's token, so nodes[n - 1][lane] its
  // context.
  ByOrder<std::array<const Node*, kLanes + 1>> nodes;
  for (auto& row : nodes) row.fill(&kAbsent);
  nodes[0].fill(&nodes_[0][0]);
  nodes[1][kLanes] = &nodes_[1][kBegin];
  Lanes gain{};
  for (size_t at = first; at < end; at += kLanes) {
    Lanes repeated{}, times{}, inside{};
    for (int n = 1; n <= kOrder; ++n) nodes[n][0] = nodes[n][kLanes];
    for (size_t lane = 0; lane < kLanes; ++lane) {
      size_t token = std::min(at + lane, end - 1);
      inside[lane] = at + lane < end;
      repeated[lane] = repeats_[token].order;
      times[lane] = repeats_[token].times;
      for (int n = 1; n <= kOrder; ++n) {
        NgramId id = index_.ending(n)[token];
        nodes[n][lane + 1] = id == kNoNgram ? &kAbsent : &nodes_[n][id];
      }
    }
    Lanes lower = Lanes{} + uniform_;
    for (int n = 1; n <= kOrder; ++n) {
      auto of = [](const Node* const* node, float Node::* field) {
        return Lanes{node[0]->*field, node[1]->*field, node[2]->*field, node[3]->*field};
      };
      const Node *const *ngrams = &nodes[n][1], *const *contexts = &nodes[n - 1][0];
      const lmx::Discounts& discounts = discounts_[n];
      // Earlier occurrences in this line will have been counted by then.
      Lanes again = repeated >= static_cast<float>(n) ? times : Lanes{};
      Lanes count = of(ngrams, &Node::count) + again, total = of(contexts, &Node::total) + again;
      Lanes discount = Discount(discounts, count), more = Discount(discounts, count + 1) - discount;
      Lanes discounted =
          of(contexts, &Node::discounted) + discount - Discount(discounts, count - again);
      if (n == 1) {
        // So will its other words. That matters for the first few lines, when most words are new.
        Lanes others = Lanes{0, 1, 2, 3} + static_cast<float>(at - first) - again;
        total += others;
        discounted += others * discounts.amount[1];
      }
      IntLanes is_new = total == 0;
      Lanes sum = count - discount + discounted * lower;
      Lanes before = is_new ? lower : sum / total;
      Lanes after = (sum + 1 - more + more * lower) / (total + 1);

      // The other words after this context are diluted, but those that back off get more.
      Lanes flow = of(ngrams, &Node::flow);
      Lanes others = NotNegative(of(contexts, &Node::total_flow) - flow);
      Lanes backing_off =
          NotNegative(others - of(contexts, &Node::total_absorbed) + of(ngrams, &Node::absorbed));
      Lanes dilution = is_new ? others * log_first_discount_[n]
                              : backing_off * LogGrowth(discounted, more) -
                                    others * LogGrowth(total, Lanes{} + 1);

      // An adjusted count grows only if the next longer n-gram is new.
      IntLanes grows = inside > 0;
      if (n < kOrder) grows &= (of(&nodes[n + 1][1], &Node::count) == 0) & (repeated <= 1.0f * n);
      gain += grows ? flow * Log(after / before) + kDilutionWeight * dilution : 0;
      lower = grows ? after : before;
    }
  }
  return (gain[0] + gain[1]) + (gain[2] + gain[3]);
}

void GainModel::Predict(Node& ngram, const Node& context, int order, float lower) const {
  float kept = ngram.count - discounts_[order](ngram.count);
  ngram.probability = (kept + context.discounted * lower) / context.total;
}

void GainModel::Absorb(Node& ngram, Node& context, int order) const {
  float own = (ngram.count - discounts_[order](ngram.count)) / context.total;
  float absorbed = std::max(ngram.flow, 0.0f) * own / ngram.probability;
  context.total_absorbed += absorbed - std::exchange(ngram.absorbed, absorbed);
}

void GainModel::Add(size_t line) {
  size_t first = index_.starts()[line], end = index_.starts()[line + 1];
  ByOrder<Node*> contexts{&nodes_[0][0], &nodes_[1][kBegin]}, ngrams{&nodes_[0][0]};
  for (size_t at = first; at < end; ++at, contexts = ngrams) {
    int longest = std::min<size_t>(kOrder, at - first + 2);
    for (int n = 1; n <= longest; ++n) ngrams[n] = &nodes_[n][index_.ending(n)[at]];
    for (int n = longest; n > 0; --n) {
      uint32_t count = ++ngrams[n]->count;
      contexts[n - 1]->total += 1;
      contexts[n - 1]->discounted += discounts_[n](count) - discounts_[n](count - 1);
      if (count > 1) break;
      seen_[n].push_back(index_.ending(n)[at]);
    }
    for (int n = 1; n <= longest; ++n) {
      Predict(*ngrams[n], *contexts[n - 1], n, n > 1 ? ngrams[n - 1]->probability : uniform_);
    }
    float taken = 0;
    for (int n = longest; n > 0; --n) {
      Node &ngram = *ngrams[n], &context = *contexts[n - 1];
      taken = std::min(taken, ngram.flow);
      ngram.flow -= taken;
      context.total_flow -= taken;
      taken -= ngram.absorbed;
      Absorb(ngram, context, n);
      taken += ngram.absorbed;
    }
  }
}

void GainModel::Refresh() {
  auto context_of = [&](int n, NgramId id) -> Node& {
    return nodes_[n - 1][n > 1 ? index_.prefixes(n)[id] : 0];
  };
  auto reset = [](Node& node, float expected) {
    node.flow = node.total_flow = expected;
    node.absorbed = node.total_absorbed = node.discounted = 0;
  };
  reset(nodes_[0][0], 1);
  reset(nodes_[1][kBegin], expected_[1][kBegin]);
  for (int n = 1; n <= kOrder; ++n) {
    base::PollInterrupt();
    lmx::CountsOfCounts counts;
    for (NgramId id : seen_[n]) {
      reset(nodes_[n][id], expected_[n][id]);
      counts.Add(static_cast<uint32_t>(nodes_[n][id].count));
    }
    discounts_[n] = lmx::Discounts(counts);
    log_first_discount_[n] = std::log(discounts_[n](1));
    for (NgramId id : seen_[n]) context_of(n, id).discounted += discounts_[n](nodes_[n][id].count);
    for (NgramId id : seen_[n]) {
      float lower = n > 1 ? nodes_[n - 1][index_.suffixes(n)[id]].probability : uniform_;
      Predict(nodes_[n][id], context_of(n, id), n, lower);
    }
  }
  for (int n = kOrder; n > 0; --n) {
    base::PollInterrupt();
    for (NgramId id : seen_[n]) {
      Node& ngram = nodes_[n][id];
      Absorb(ngram, context_of(n, id), n);
      if (n == 1) continue;
      NgramId suffix = index_.suffixes(n)[id];
      Node& shorter = nodes_[n - 1][suffix];
      // Expected counts are estimates, and those of the extensions may add up to too much.
      float taken = std::min(expected_[n][id] - ngram.flow + ngram.absorbed, shorter.flow);
      shorter.flow -= taken;
      context_of(n - 1, suffix).total_flow -= taken;
    }
  }
}

}  // namespace selection
