// Writing the entries of an ARPA file.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "moses_base/native/vocabulary.hh"

namespace lmx {

class ArpaText {
 public:
  explicit ArpaText(const base::Vocabulary& words) : words_(words) {}

  // Takes probabilities, not their logarithms. The highest order has no `backoff`.
  void Add(const base::WordId* ngram, int order, float probability, const float* backoff) {
    size_t longest = 2 * kNumberBytes + order;
    for (int i = 0; i < order; ++i) longest += words_[ngram[i]].size();
    if (size_ + longest > text_.size()) text_.resize(2 * (size_ + longest));
    char* at = PutLog(text_.data() + size_, std::min(probability, 1.0f));
    for (int i = 0; i < order; ++i) {
      std::string_view word = words_[ngram[i]];
      *at++ = i ? ' ' : '\t';
      at = std::copy(word.begin(), word.end(), at);
    }
    if (backoff) {
      *at++ = '\t';
      at = PutLog(at, *backoff);
    }
    *at++ = '\n';
    size_ = at - text_.data();
  }

  std::string_view text() const { return {text_.data(), size_}; }

 private:
  static constexpr size_t kNumberBytes = 16;

  // Seven decimals, which is all that a float holds. ARPA files write log 0 as -99.
  static char* PutLog(char* at, float value) {
    constexpr uint32_t kScale = 10'000'000;
    constexpr double kLog10OfE = 0.4342944819032518;
    double log = value > 0 ? std::log(static_cast<double>(value)) * kLog10OfE : -99;
    uint32_t scaled = static_cast<uint32_t>(std::abs(log) * kScale + 0.5);
    uint32_t whole = scaled / kScale, fraction = scaled % kScale;
    if (log < 0 && scaled) *at++ = '-';
    if (whole >= 10) *at++ = '0' + whole / 10;
    *at++ = '0' + whole % 10;
    if (!fraction) return at;
    *at = '.';
    for (int place = 7; place > 0; --place, fraction /= 10) at[place] = '0' + fraction % 10;
    return at + 8;
  }

  const base::Vocabulary& words_;
  std::string text_;
  size_t size_ = 0;
};

}  // namespace lmx
