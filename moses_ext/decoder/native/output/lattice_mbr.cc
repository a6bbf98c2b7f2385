#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>

#include "moses_base/native/threads.hh"
#include "moses_ext/decoder/native/output/mbr.hh"

namespace decoder {
namespace {

constexpr size_t kOrder = 4;

// A history holds the hashes of the last words, the latest first. Absent ones are 0.
using History = std::array<uint64_t, kOrder - 1>;

// Calls visit(hash, order) for each n-gram that ends in `words`, and advances the history.
template <class Visit>
void ForEachNgram(std::string_view words, History& history, Visit&& visit) {
  base::ForEachWord(words, [&](std::string_view text) {
    uint64_t word = base::HashBytes(text), ngram = word;
    visit(ngram, 1);
    for (size_t i = 0; i < history.size() && history[i]; ++i) {
      visit(ngram = base::HashCombine(ngram, history[i]), i + 2);
    }
    std::copy_backward(history.begin(), history.end() - 1, history.end());
    history[0] = word;
  });
}

double LogSum(double a, double b) {
  return a == -INFINITY ? b : std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

// Returns the arcs between the nodes with the best paths through them, about `wanted` of them.
std::vector<SearchGraph::Arc> Pruned(const SearchGraph& graph, size_t wanted) {
  auto through = [&](int node) { return graph.nodes[node].winner->score + graph.nodes[node].rest; };
  auto needs = [&](const SearchGraph::Arc& arc) {
    return std::min(through(arc.from), through(arc.to));
  };
  std::vector<float> scores;
  for (const SearchGraph::Arc& arc : graph.arcs) scores.push_back(needs(arc));
  if (wanted >= scores.size()) return graph.arcs;
  std::nth_element(scores.begin(), scores.begin() + wanted, scores.end(), std::greater());
  // The nodes of one path differ by rounding alone, and must stay together.
  float lowest = scores[wanted] - 1e-5f * (1 + std::abs(scores[wanted]));
  std::vector<SearchGraph::Arc> kept;
  std::copy_if(graph.arcs.begin(), graph.arcs.end(), std::back_inserter(kept),
               [&](const SearchGraph::Arc& arc) { return needs(arc) >= lowest; });
  return kept;
}

// This is the pruned graph with a state for each node and history, so that an arc knows its
// n-grams. The probabilities of the arcs that leave a state sum to 1.
class NgramLattice {
 public:
  NgramLattice(const SearchGraph& graph, const std::vector<Translation>& candidates,
               const Settings& settings) {
    size_t words = std::max(1, Phrase(candidates[0].text).size());
    std::vector<SearchGraph::Arc> arcs = Pruned(graph, settings.lattice_density * words);
    std::vector<double> log_rest(graph.nodes.size(), -INFINITY);
    for (size_t node = 0; node < log_rest.size(); ++node) {
      if (graph.IsFinal(node)) log_rest[node] = 0;
    }
    auto log_mass = [&](const SearchGraph::Arc& arc) {
      return settings.mbr_scale * arc.score() + log_rest[arc.to];
    };
    for (auto arc = arcs.rbegin(); arc != arcs.rend(); ++arc) {
      log_rest[arc->from] = LogSum(log_rest[arc->from], log_mass(*arc));
    }
    std::vector<std::map<History, uint32_t>> states(graph.nodes.size());
    states[0][History{}] = 0;
    reached_ = {1};
    for (const SearchGraph::Arc& arc : arcs) {
      if (log_rest[arc.to] == -INFINITY) continue;
      double probability = std::exp(log_mass(arc) - log_rest[arc.from]);
      for (const auto& [history, from] : states[arc.from]) {
        if (reached_[from] * probability < kNegligible) continue;
        History after = history;
        ForEachNgram(arc.hypothesis->option->text, after, [&](uint64_t ngram, size_t order) {
          places_[ngram].push_back(arcs_.size());
          if (order == 1) expected_words_ += reached_[from] * probability;
        });
        auto [state, added] = states[arc.to].emplace(after, reached_.size());
        if (added) reached_.push_back(0);
        reached_[state->second] += reached_[from] * probability;
        arcs_.push_back({from, state->second, probability});
      }
    }
  }

  double expected_words() const { return expected_words_; }

  double ExpectedCount(uint64_t ngram) {
    double count = 0;
    for (uint32_t place : places_[ngram]) {
      count += reached_[arcs_[place].from] * arcs_[place].probability;
    }
    return count;
  }

  // Returns the probability of the paths that have the n-gram, by counting each at its first.
  double Posterior(uint64_t ngram) {
    auto [known, added] = posteriors_.emplace(ngram, 0);
    const std::vector<uint32_t>& places = places_[ngram];
    if (!added || places.empty()) return known->second;
    std::vector<double> has_it(reached_.size());  // The part of `reached_` with the n-gram.
    for (size_t place = places.front(), next = 0; place <= places.back(); ++place) {
      const auto& [from, to, probability] = arcs_[place];
      bool is_here = places[next] == place;
      while (next < places.size() && places[next] == place) ++next;
      if (is_here) known->second += (reached_[from] - has_it[from]) * probability;
      has_it[to] += (is_here ? reached_[from] : has_it[from]) * probability;
    }
    return known->second;
  }

 private:
  static constexpr double kNegligible = 1e-9;

  struct Arc {
    uint32_t from, to;
    double probability;
  };

  std::vector<Arc> arcs_;        // An arc comes after all those that lead to its start.
  std::vector<double> reached_;  // The probability of passing each state.
  std::unordered_map<uint64_t, std::vector<uint32_t>> places_;  // The arcs of each n-gram.
  std::unordered_map<uint64_t, double> posteriors_;
  double expected_words_ = 0;
};

template <class Gain>
size_t BestBy(size_t count, Gain&& gain) {
  std::vector<double> gains;
  for (size_t place = 0; place < count; ++place) {
    base::PollInterrupt();
    gains.push_back(gain(place));
  }
  return std::max_element(gains.begin(), gains.end()) - gains.begin();
}

}  // namespace

size_t LatticeMbr(const std::vector<Translation>& candidates, const SearchGraph& graph,
                  const Settings& settings) {
  NgramLattice lattice(graph, candidates, settings);
  return BestBy(candidates.size(), [&](size_t place) {
    const Translation& candidate = candidates[place];
    double gain = settings.ngram_gains[0] * Phrase(candidate.text).size();
    History history{};
    ForEachNgram(candidate.text, history, [&](uint64_t ngram, size_t order) {
      gain += settings.ngram_gains[order] * lattice.Posterior(ngram);
    });
    return place == 0 ? gain + settings.best_score_weight * candidate.score : gain;
  });
}

size_t Consensus(const std::vector<Translation>& candidates, const SearchGraph& graph,
                 const Settings& settings) {
  NgramLattice lattice(graph, candidates, settings);
  return BestBy(candidates.size(), [&](size_t place) {
    std::map<std::pair<size_t, uint64_t>, double> counts;
    History history{};
    ForEachNgram(candidates[place].text, history,
                 [&](uint64_t ngram, size_t order) { ++counts[{order, ngram}]; });
    std::array<double, kOrder> matches{};
    for (auto [key, count] : counts) {
      matches[key.first - 1] += std::min(count, lattice.ExpectedCount(key.second));
    }
    return SmoothedBleu(matches, Phrase(candidates[place].text).size(), lattice.expected_words());
  });
}

}  // namespace decoder
