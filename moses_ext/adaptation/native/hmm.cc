#include "moses_ext/adaptation/native/hmm.hh"

#include <cmath>
#include <numeric>

#include "moses_base/native/threads.hh"

namespace adaptation {
namespace {

constexpr double kUnlinkedShare = 0.15;
constexpr double kFarJump = 0.004;  // No jump weighs less than this share of a step to the right.
constexpr size_t kPairsPerTask = 32;

using Row = std::vector<double>;

double JumpWeight(ptrdiff_t from, ptrdiff_t to) {
  const double detour = 1 + std::abs(to - from - 1);
  return 1 / (detour * detour) + kFarJump;
}

// Row 0 holds the jumps from the sentence's start, and row i + 1 those from position i.
std::vector<Row> Jumps(size_t positions) {
  std::vector<Row> jumps(positions + 1, Row(positions));
  for (size_t row = 0; row <= positions; ++row) {
    for (size_t to = 0; to < positions; ++to) jumps[row][to] = JumpWeight(row, to + 1);
    const double total = std::accumulate(jumps[row].begin(), jumps[row].end(), 0.0);
    for (double& weight : jumps[row]) weight *= (1 - kUnlinkedShare) / total;
  }
  return jumps;
}

// `cell(word, position)` is the place of a predicted word's link in `emissions` and `posteriors`.
// A state is the last linked position plus 1, or 0 before the first link.
template <class Cell>
void AlignPair(size_t words, size_t positions, Cell cell, const float* emissions,
               const float* unlinked, float* posteriors) {
  const std::vector<Row> jumps = Jumps(positions);
  std::vector<Row> linked(words, Row(positions));
  Row scales(words), forward(positions + 1);
  forward[0] = 1;
  for (size_t word = 0; word < words; ++word) {
    Row& arriving = linked[word];
    for (size_t state = 0; state <= positions; ++state) {
      for (size_t to = 0; to < positions; ++to) arriving[to] += forward[state] * jumps[state][to];
      forward[state] *= kUnlinkedShare * unlinked[word];
    }
    for (size_t to = 0; to < positions; ++to) {
      arriving[to] *= emissions[cell(word, to)];
      forward[to + 1] += arriving[to];
    }
    scales[word] = 1 / std::accumulate(forward.begin(), forward.end(), 0.0);
    for (double& share : forward) share *= scales[word];
  }

  Row backward(positions + 1, 1.0), emitted(positions);
  for (size_t word = words; word-- > 0;) {
    for (size_t to = 0; to < positions; ++to) {
      posteriors[cell(word, to)] = linked[word][to] * scales[word] * backward[to + 1];
      emitted[to] = emissions[cell(word, to)] * backward[to + 1];
    }
    for (size_t state = 0; state <= positions; ++state) {
      const double staying = kUnlinkedShare * unlinked[word] * backward[state];
      backward[state] = scales[word] * std::inner_product(emitted.begin(), emitted.end(),
                                                          jumps[state].begin(), staying);
    }
  }
}

}  // namespace

std::vector<float> LinkPosteriors(const Grids& grids, const float* emissions, const float* unlinked,
                                  bool predicts_source, size_t threads) {
  const int64_t* predicted_lengths = predicts_source ? grids.source_lengths : grids.target_lengths;
  std::vector<size_t> first_cell{0}, first_word{0};
  for (size_t pair = 0; pair < grids.pairs; ++pair) {
    first_cell.push_back(first_cell.back() +
                         grids.source_lengths[pair] * grids.target_lengths[pair]);
    first_word.push_back(first_word.back() + predicted_lengths[pair]);
  }
  std::vector<float> posteriors(first_cell.back());
  base::ParallelRanges(grids.pairs, kPairsPerTask, threads, [&](size_t begin, size_t end, size_t) {
    for (size_t pair = begin; pair < end; ++pair) {
      const size_t sources = grids.source_lengths[pair], targets = grids.target_lengths[pair];
      auto cell = [&](size_t word, size_t position) {
        return first_cell[pair] +
               (predicts_source ? word * targets + position : position * targets + word);
      };
      AlignPair(predicted_lengths[pair], predicts_source ? targets : sources, cell, emissions,
                unlinked + first_word[pair], posteriors.data());
    }
  });
  return posteriors;
}

}  // namespace adaptation
