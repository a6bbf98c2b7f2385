// The discounts of modified Kneser-Ney smoothing, for one order.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace lmx {

// How many n-grams have the adjusted count 1, 2, 3 and 4, at those places. Place 0 has all others.
struct CountsOfCounts {
  std::array<int64_t, 5> n{};

  void Add(uint64_t count, int64_t times = 1) { n[count < 5 ? count : 0] += times; }
  int64_t Total() const { return n[0] + n[1] + n[2] + n[3] + n[4]; }
};

struct Discounts {
  std::array<float, 4> amount{0, 0.5, 1, 1.5};  // lmplz's --discount_fallback.
  bool fallback = true;

  Discounts() = default;

  // Chen and Goodman (1998), equation 26. In single precision, so that the same texts fall back
  // as with lmplz.
  explicit Discounts(const CountsOfCounts& counts) {
    const auto& n = counts.n;
    if (!n[1] || !n[2] || !n[3]) return;
    std::array<float, 4> estimate{};
    float y = static_cast<float>(n[1]) / static_cast<float>(n[1] + 2 * n[2]);
    for (int k = 1; k <= 3; ++k) {
      estimate[k] = k - (k + 1) * y * static_cast<float>(n[k + 1]) / static_cast<float>(n[k]);
      // A discount of 0 could leave a context nothing to back off with, and ARPA has no log 0.
      if (estimate[k] <= 0 || estimate[k] > k) return;
    }
    amount = estimate;
    fallback = false;
  }

  float operator()(uint64_t count) const { return amount[std::min<uint64_t>(count, 3)]; }
};

}  // namespace lmx
