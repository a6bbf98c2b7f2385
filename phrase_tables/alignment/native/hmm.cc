#include "phrase_tables/alignment/native/hmm.hh"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "moses_base/native/arithmetic.hh"
#include "moses_base/native/threads.hh"

namespace agreement {
namespace {

constexpr float kUnlinkedShare = 0.15;
constexpr float kFarJump = 0.004;  // No jump weighs less than this share of a step to the right.
constexpr float kLeastEmission = 1e-9;
constexpr float kNegligible = 1e-5;  // A state with a smaller share of its word is not followed.
constexpr size_t kCellsAhead = 64, kCellsAtOnce = 256;
constexpr size_t kPairsPerTask = 64;

// Rows are summed in pieces of this many numbers, and so have room for that many more.
constexpr size_t kPiece = 16;

struct ScaledRow {
  float scale;
  const float* values;
};

// Writes the first `size` sums of some rows. A piece stays in registers until it is complete.
BASE_WIDE void Sum(const ScaledRow* rows, size_t count, size_t size, float* sums) {
  for (size_t first = 0; first < size; first += kPiece) {
    using Half = float __attribute__((vector_size(kPiece / 2 * sizeof(float))));
    Half piece[2] = {};
    for (const ScaledRow* row = rows; row != rows + count; ++row) {
      for (size_t half = 0; half < 2; ++half) {
        Half values;
        std::memcpy(&values, row->values + first + half * kPiece / 2, sizeof values);
        piece[half] += row->scale * values;
      }
    }
    std::memcpy(sums + first, piece, sizeof piece);
  }
}

// A trellis runs the forward-backward algorithm for one sentence pair and direction. A state is the
// last linked position plus 1, or 0 before the first link.
class Trellis {
 public:
  Trellis() {
    for (size_t at = 0; at < jumps_.size(); ++at) {
      const float detour = 1 + std::abs(static_cast<float>(at) - kMaxWords);
      jumps_[at] = 1 / (detour * detour) + kFarJump;
    }
  }

  float& emission(size_t word, size_t position) { return emissions_[word][position]; }
  float posterior(size_t word, size_t position) const { return linked_[word][position]; }

  void Run(size_t words, size_t positions, const float* unlinked) {
    for (size_t state = 0; state <= positions; ++state) {
      const float* weights = From(state);
      leaving_[state] = (1 - kUnlinkedShare) / std::accumulate(weights, weights + positions, 0.0f);
    }
    Forward(words, positions, unlinked);
    Backward(words, positions, unlinked);
  }

 private:
  using Row = std::array<float, kMaxWords + kPiece>;

  // These return the weights of the jumps to each position, and of those from each state.
  const float* From(size_t state) const { return &jumps_[kMaxWords - state]; }
  const float* To(size_t position) const { return &jumps_[kMaxWords - position]; }

  void Forward(size_t words, size_t positions, const float* unlinked) {
    before_[0].fill(0);
    before_[0][0] = 1;
    for (size_t word = 0; word < words; ++word) {
      Row &arriving = linked_[word], &after = before_[word + 1];
      const Row& shares = before_[word];
      size_t count = 0;
      for (size_t state = 0; state <= positions; ++state) {
        rows_[count] = {shares[state] * leaving_[state], From(state)};
        count += shares[state] > kNegligible;  // A branch would be mispredicted.
      }
      for (size_t state = 0; state <= positions; ++state) {
        const float staying = shares[state] * kUnlinkedShare * unlinked[word];
        after[state] = shares[state] > kNegligible ? staying : 0;
      }
      Sum(rows_.data(), count, positions, arriving.data());
      for (size_t to = 0; to < positions; ++to) {
        arriving[to] *= emissions_[word][to];
        after[to + 1] += arriving[to];
      }
      scales_[word] = 1 / std::accumulate(after.begin(), after.begin() + positions + 1, 0.0f);
      for (size_t state = 0; state <= positions; ++state) after[state] *= scales_[word];
    }
  }

  void Backward(size_t words, size_t positions, const float* unlinked) {
    Row later, jumping;
    later.fill(1);
    for (size_t word = words; word-- > 0;) {
      size_t count = 0;
      for (size_t to = 0; to < positions; ++to) {
        const float rest = scales_[word] * later[to + 1];
        linked_[word][to] *= rest;
        rows_[count] = {emissions_[word][to] * rest, To(to)};
        count += rest > 0;
      }
      Sum(rows_.data(), count, positions + 1, jumping.data());
      const float staying = scales_[word] * kUnlinkedShare * unlinked[word];
      for (size_t state = 0; state <= positions; ++state) {
        const float rest = leaving_[state] * jumping[state] + staying * later[state];
        later[state] = before_[word][state] > kNegligible ? rest : 0;
      }
    }
  }

  std::array<float, 2 * kMaxWords + kPiece> jumps_;  // A step to the right is at kMaxWords.
  std::array<ScaledRow, kMaxWords + 1> rows_{};
  Row leaving_{}, scales_{};
  std::vector<Row> emissions_{kMaxWords}, linked_{kMaxWords}, before_{kMaxWords + 1};
};

float Emission(Support support, float total, float link) {
  return std::max((support.count - link * support.slope) / std::max(total - link, 1.0f),
                  kLeastEmission);
}

class PairAligner {
 public:
  PairAligner(const Bounds& bounds, const uint32_t* pair_of_cell, const Hmms& hmms)
      : bounds_(bounds), pair_of_cell_(pair_of_cell), hmms_(hmms) {}

  void Align(size_t pair, float lone_share, float* links) {
    const size_t first_source = bounds_.source[pair], first_target = bounds_.target[pair];
    const size_t sources = bounds_.source[pair + 1] - first_source;
    const size_t targets = bounds_.target[pair + 1] - first_target;
    if (sources == 0 || targets == 0) return;
    const auto& [direct, inverse] = hmms_.directions;
    for (size_t i = 0, cell = bounds_.cell[pair]; i < sources; ++i) {
      for (size_t j = 0; j < targets; ++j, ++cell) {
        const size_t later = std::min(cell + kCellsAhead, bounds_.cell.back() - 1);
        __builtin_prefetch(&hmms_.supports[pair_of_cell_[later]]);
        const std::array<Support, 2>& support = hmms_.supports[pair_of_cell_[cell]];
        const float link = links[cell];
        of_target_.emission(j, i) = Emission(support[0], direct.totals[first_source + i], link);
        of_source_.emission(i, j) = Emission(support[1], inverse.totals[first_target + j], link);
      }
    }
    of_target_.Run(targets, sources, direct.unlinked + first_target);
    of_source_.Run(sources, targets, inverse.unlinked + first_source);
    for (size_t i = 0, cell = bounds_.cell[pair]; i < sources; ++i) {
      for (size_t j = 0; j < targets; ++j, ++cell) {
        const float one = of_target_.posterior(j, i), other = of_source_.posterior(i, j);
        const float link = (1 - lone_share) * one * other + lone_share * (one + other) / 2;
        links[cell] = link > kNegligible ? link : 0;
      }
    }
  }

 private:
  const Bounds& bounds_;
  const uint32_t* pair_of_cell_;
  const Hmms& hmms_;
  Trellis of_target_, of_source_;
};

}  // namespace

std::vector<float> Realign(const Bounds& bounds, const uint32_t* pair_of_cell, const Hmms& hmms,
                           float lone_share, float* links, size_t threads) {
  std::vector<PairAligner> aligners(threads, PairAligner(bounds, pair_of_cell, hmms));
  auto task = [&](size_t begin, size_t end, size_t worker) {
    for (size_t pair = begin; pair < end; ++pair) aligners[worker].Align(pair, lone_share, links);
  };
  base::ParallelRanges(bounds.pairs(), kPairsPerTask, threads, task);

  std::vector<float> counts(hmms.word_pairs);
  // The few linked cells are listed first, so that their counts come from memory side by side.
  std::array<size_t, kCellsAtOnce> linked;
  for (size_t cell = 0; cell < bounds.cell.back();) {
    size_t found = 0;
    for (; found < linked.size() && cell < bounds.cell.back(); ++cell) {
      linked[found] = cell;
      found += links[cell] > 0;
    }
    for (size_t i = 0; i < found; ++i) counts[pair_of_cell[linked[i]]] += links[linked[i]];
  }
  return counts;
}

}  // namespace agreement
