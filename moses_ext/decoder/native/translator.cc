#include "moses_ext/decoder/native/translator.hh"

#include <optional>

#include "moses_ext/decoder/native/chart/chart.hh"
#include "moses_ext/decoder/native/output/chart_n_best.hh"
#include "moses_ext/decoder/native/search/search.hh"

namespace decoder {
namespace {

// best(count, distinct) gives the best translations.
template <class Best>
Result Decide(const Settings& settings, Best&& best) {
  Result result;
  if (settings.n_best) result.n_best = best(settings.n_best, settings.distinct);
  if (settings.mbr_size) {
    std::vector<Translation> candidates = best(settings.mbr_size, true);
    result.best = candidates[MinimumBayesRisk(candidates, settings.mbr_scale)];
  } else {
    result.best = settings.n_best ? result.n_best[0] : best(1, false)[0];
  }
  return result;
}

}  // namespace

Result Translator::Translate(const Input& input) const {
  Sentence sentence(input, model_, settings_, options_);
  return settings_.span_limit ? ByParsing(input, sentence) : LeftToRight(input, sentence);
}

Result Translator::LeftToRight(const Input& input, const Sentence& sentence) const {
  std::optional<Search> search(std::in_place, model_, settings_, input, sentence);
  std::vector<const Hypothesis*> complete = search->Run();
  Settings monotone = settings_;
  if (complete.empty()) {  // In the order of the source, there is always a way.
    monotone.distortion_limit = 0;
    complete = search.emplace(model_, monotone, input, sentence).Run();
  }
  return Decide(settings_, [&](size_t count, bool distinct) {
    std::vector<Translation> translations;
    for (const Derivation& derivation :
         BestDerivations(complete, count, distinct, settings_.n_best_factor)) {
      translations.push_back(Describe(model_, derivation, settings_.details));
    }
    return translations;
  });
}

Result Translator::ByParsing(const Input& input, const Sentence& sentence) const {
  Chart chart(model_, settings_, input, sentence);
  std::vector<const Item*> complete = chart.Run();
  auto describe = [&](const std::vector<Hypothesis>& phrases) {
    Derivation derivation;
    std::vector<reordering::Segment> segments;
    for (const Hypothesis& phrase : phrases) {
      derivation.push_back(&phrase);
      segments.push_back({phrase.range.begin, phrase.range.end, phrase.option->words});
    }
    Translation out = Describe(model_, derivation, settings_.details);
    if (!model_.classifier) return out;
    size_t at = model_.classifier_offset;
    for (float value : chart.Features(segments, out.text)) {
      out.score += static_cast<double>(model_.weights[at]) * value;
      out.features[at++] = value;
    }
    return out;
  };
  return Decide(settings_, [&](size_t count, bool distinct) {
    std::vector<Translation> translations;
    for (const std::vector<Hypothesis>& phrases :
         BestDerivations(complete, count, distinct, settings_.n_best_factor)) {
      translations.push_back(describe(phrases));
    }
    // Recombination ignores the classifier, so the true scores can be in another order.
    std::stable_sort(translations.begin(), translations.end(),
                     [](const Translation& a, const Translation& b) { return a.score > b.score; });
    return translations;
  });
}

}  // namespace decoder
