#include "moses_ext/decoder/native/output/mbr.hh"

#include <algorithm>
#include <cmath>

#include "moses_base/native/text.hh"
#include "tuning/native/ngrams.hh"

namespace decoder {

double SmoothedBleu(const std::array<double, 4>& matches, double length, double reference_length) {
  if (matches[0] == 0) return 0;
  double precision = matches[0] / length;
  for (int n = 1; n < tuning::kOrder; ++n) {
    precision *= (matches[n] + 1) / (std::max(length - n, 0.0) + 1);
  }
  return std::pow(precision, 1.0 / tuning::kOrder) *
         std::exp(std::min(0.0, 1 - reference_length / length));
}

size_t MinimumBayesRisk(const std::vector<Translation>& candidates, float scale) {
  std::vector<tuning::Ngrams> ngrams;
  std::vector<double> mass;
  for (const Translation& candidate : candidates) {
    ngrams.emplace_back(candidate.text);
    mass.push_back(std::exp(scale * (candidate.score - candidates[0].score)));
  }
  std::vector<double> gain = mass;  // Each agrees fully with itself.
  for (size_t a = 0; a < candidates.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      tuning::Matches matches = ngrams[a].Match(ngrams[b]);
      if (matches[0] == 0) continue;
      std::array<double, tuning::kOrder> counts;
      std::copy(matches.begin(), matches.end(), counts.begin());
      gain[a] += mass[b] * SmoothedBleu(counts, ngrams[a].length(), ngrams[b].length());
      gain[b] += mass[a] * SmoothedBleu(counts, ngrams[b].length(), ngrams[a].length());
    }
  }
  return std::max_element(gain.begin(), gain.end()) - gain.begin();
}

}  // namespace decoder
