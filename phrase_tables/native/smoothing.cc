#include "phrase_tables/native/smoothing.hh"

#include <algorithm>

namespace tables {
namespace {

constexpr float kLeastKeptShare = 0.01;
constexpr double kAddedToCounts = 0.1;  // It keeps Good-Turing from dividing by 0.
constexpr float kLeastKeptCount = 0.1;  // No discount of Kneser-Ney takes more than the rest.

}  // namespace

Smoother::Smoother(Smoothing method, const CountOfCounts& counts)
    : method_(method), pairs_(counts.pairs) {
  auto seen = [&](size_t count) { return static_cast<double>(counts.seen[count]); };
  kept_share_[0] = kLeastKeptShare;
  for (size_t n = 1; n < kept_share_.size(); ++n) {
    float share = (n + 1.0) / n * (seen(n + 1) + kAddedToCounts) / (seen(n) + kAddedToCounts);
    kept_share_[n] = std::clamp(share, kept_share_[n - 1], 1.0f);
  }
  // These are the estimates of Chen and Goodman (1998), equation 26. A corpus that is too small
  // for one gets half of the count as its discount.
  for (size_t n = 1; n <= discounts_.size(); ++n) {
    float discount = 0;
    if (seen(1) > 0 && seen(n) > 0) {
      discount = n - (n + 1) * seen(1) / (seen(1) + 2 * seen(2)) * seen(n + 1) / seen(n);
    }
    discounts_[n - 1] = discount > 0 ? std::min(discount, n - kLeastKeptCount) : n / 2.0f;
  }
}

float Smoother::Probability(size_t count, PhraseCounts given, PhraseCounts predicted) const {
  float smoothed = count;
  if (method_ == Smoothing::kGoodTuring && count <= kHighestDiscounted) {
    smoothed *= kept_share_[count];
  } else if (method_ == Smoothing::kKneserNey) {
    float discount = discounts_[std::min(count, discounts_.size()) - 1];
    smoothed += discount * given.partners * (predicted.partners / pairs_) - discount;
  }
  return std::min(smoothed / given.instances, 1.0f);
}

}  // namespace tables
