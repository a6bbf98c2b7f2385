#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <vector>

#include "moses_base/native/hash.hh"
#include "moses_base/native/text.hh"

namespace tuning {

constexpr int kOrder = 4;
using Matches = std::array<int, kOrder>;

// The 1- to 4-grams of a tokenised sentence, as sorted hashes with repeats.
class Ngrams {
 public:
  explicit Ngrams(std::string_view sentence) {
    std::array<uint64_t, kOrder> ending{};  // The hashes of the n-grams that end here.
    hashes_.reserve(sentence.size());
    base::ForEachWord(sentence, [&](std::string_view text) {
      uint64_t word = base::HashBytes(text);
      for (int n = std::min(length_++, kOrder - 1); n >= 0; --n) {
        ending[n] = base::HashCombine(n ? ending[n - 1] : 0, word);
        hashes_.push_back(ending[n] * kOrder + n);
      }
    });
    std::sort(hashes_.begin(), hashes_.end());
  }

  int length() const { return length_; }

  // Keeps each n-gram as often as it stands in either, which is how BLEU joins references.
  void Unite(const Ngrams& other) {
    std::vector<uint64_t> united;
    std::set_union(hashes_.begin(), hashes_.end(), other.hashes_.begin(), other.hashes_.end(),
                   std::back_inserter(united));
    hashes_.swap(united);
  }

  // The clipped matches of each order.
  Matches Match(const Ngrams& other) const {
    Matches matches{};
    for (size_t a = 0, b = 0; a < hashes_.size() && b < other.hashes_.size();) {
      uint64_t mine = hashes_[a], theirs = other.hashes_[b];
      matches[mine % kOrder] += mine == theirs;
      a += mine <= theirs;
      b += theirs <= mine;
    }
    return matches;
  }

 private:
  std::vector<uint64_t> hashes_;
  int length_ = 0;
};

}  // namespace tuning
