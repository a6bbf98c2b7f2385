#include "moses_ext/decoder/native/translator.hh"

#include <optional>

#include "moses_ext/decoder/native/search.hh"

namespace decoder {

Result Translator::Translate(const Input& input) const {
  Sentence sentence(input, model_, settings_, options_);
  std::optional<Search> search(std::in_place, model_, settings_, input, sentence);
  std::vector<const Hypothesis*> complete = search->Run();
  Settings monotone = settings_;
  if (complete.empty()) {  // Left to right, there is always a way.
    monotone.distortion_limit = 0;
    complete = search.emplace(model_, monotone, input, sentence).Run();
  }
  auto best = [&](size_t count, bool distinct) {
    std::vector<Translation> translations;
    for (const Derivation& derivation :
         BestDerivations(complete, count, distinct, settings_.n_best_factor)) {
      translations.push_back(Describe(model_, derivation, settings_.details));
    }
    return translations;
  };
  Result result;
  if (settings_.n_best) result.n_best = best(settings_.n_best, settings_.distinct);
  if (settings_.mbr_size) {
    std::vector<Translation> candidates = best(settings_.mbr_size, true);
    result.best = candidates[MinimumBayesRisk(candidates, settings_.mbr_scale)];
  } else {
    result.best = settings_.n_best ? result.n_best[0] : best(1, false)[0];
  }
  return result;
}

}  // namespace decoder
