#include <algorithm>
#include <cmath>

#include "moses_base/native/text.hh"
#include "moses_ext/decoder/native/output/translation.hh"
#include "tuning/native/ngrams.hh"

namespace decoder {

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
      // Sentence BLEU with one added to the counts above unigrams, as in Moses.
      auto bleu = [&](double length, double reference_length) {
        double precision = matches[0] / length;
        for (int n = 1; n < tuning::kOrder; ++n) {
          precision *= (matches[n] + 1) / (std::max(length - n, 0.0) + 1);
        }
        return std::pow(precision, 1.0 / tuning::kOrder) *
               std::exp(std::min(0.0, 1 - reference_length / length));
      };
      gain[a] += mass[b] * bleu(ngrams[a].length(), ngrams[b].length());
      gain[b] += mass[a] * bleu(ngrams[b].length(), ngrams[a].length());
    }
  }
  return std::max_element(gain.begin(), gain.end()) - gain.begin();
}

}  // namespace decoder
