// Smoothed phrase probabilities (Foster, Kuhn and Johnson 2006), with the details of Moses's
// `consolidate`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tables {

enum class Smoothing { kNone, kGoodTuring, kKneserNey };

// What is known of one phrase.
struct PhraseCounts {
  uint32_t instances;
  uint32_t partners;  // The distinct phrases that it is paired with. Only Kneser-Ney needs them.
};

// The number of distinct pairs, and of those that were seen once, twice and so on.
struct CountOfCounts {
  static constexpr size_t kHighest = 10;

  void Add(size_t count) {
    ++pairs;
    if (count <= kHighest) ++seen[count];
  }

  uint64_t pairs = 0;
  std::array<uint64_t, kHighest + 1> seen{};
};

class Smoother {
 public:
  Smoother(Smoothing method, const CountOfCounts& counts);

  // The probability of `predicted` when `given` is known, for a pair that was seen `count` times.
  float Probability(size_t count, PhraseCounts given, PhraseCounts predicted) const;

 private:
  static constexpr size_t kHighestDiscounted = 8;

  Smoothing method_;
  float pairs_;
  std::array<float, kHighestDiscounted + 1> kept_share_;  // Good-Turing's, by count.
  std::array<float, 3> discounts_;  // Kneser-Ney's, for the counts 1, 2, and 3 or more.
};

}  // namespace tables
