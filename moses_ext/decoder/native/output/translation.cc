#include "moses_ext/decoder/native/output/translation.hh"

#include <algorithm>
#include <cmath>

namespace decoder {
namespace {

float LmScore(const lm::base::Model& lm, size_t number, const Derivation& derivation) {
  lm::ngram::State state, next;
  lm.BeginSentenceWrite(&state);
  double sum = 0;
  for (const Hypothesis* step : derivation) {
    const LmPhrase& phrase = step->option->lm[number];
    bool own;
    sum += ScoreInContext(lm, state, phrase, next, own);
    state = own ? phrase.state : next;
  }
  // After a dropped word, Moses scores no </s>.
  if (derivation.back()->option->words > 0)
    sum += lm.BaseScore(&state, lm.BaseVocabulary().EndSentence(), &next);
  return kLn10 * sum;
}

void AddDetails(const Derivation& derivation, Translation& out) {
  int written = 0;
  for (const Hypothesis* step : derivation) {
    const Option& option = *step->option;
    out.segments.emplace_back(step->range.begin, step->range.end, option.words, option.unknown);
    size_t first = out.links.size();
    for (size_t i = 0; i < option.entry.links.size(); i += 2) {
      out.links.emplace_back(step->range.begin + static_cast<uint8_t>(option.entry.links[i]),
                             written + static_cast<uint8_t>(option.entry.links[i + 1]));
    }
    std::sort(out.links.begin() + first, out.links.end());
    written += option.words;
  }
}

}  // namespace

Translation Describe(const Model& model, const Derivation& derivation, bool details) {
  Translation out;
  out.features.resize(model.weights.size());
  if (derivation.empty()) return out;
  auto add = [&](int offset, float value) {
    if (offset != kAbsent) out.features[offset] += value;
  };
  const Hypothesis start;
  for (auto at = derivation.begin(); at != derivation.end(); ++at) {
    const Hypothesis &step = **at, &before = at == derivation.begin() ? start : *at[-1];
    if (!out.text.empty() && step.option->words) out.text.push_back(' ');
    out.text.append(step.option->entry.target);
    ForEachOwnFeature(model, *step.option, add);
    add(model.distortion, -std::abs(step.range.begin - before.range.end));

    auto is_open = [&](int word) {
      return std::any_of(at, derivation.end(), [&](const Hypothesis* later) {
        return later->range.begin <= word && word < later->range.end;
      });
    };
    Orientation plain = Orient(before.range, step.range);
    const int taken[kAspects] = {plain, plain, OrientHierBackward(before.blocks, step.range),
                                 OrientHierForward(before.range, step.range, is_open)};
    for (bool forward : {false, true}) {
      const Option* scored = forward ? before.option : step.option;
      if (!scored) continue;
      ForEachReorderingScore(model, *scored, [&](int aspect, int way, int offset, float value) {
        bool is_forward = aspect == kForward || aspect == kHierForward;
        if (is_forward == forward && way == taken[aspect]) add(offset, value);
      });
    }
  }
  for (size_t i = 0; i < model.lms.size(); ++i) {
    add(model.lms[i].offset, LmScore(*model.lms[i].model->kenlm, i, derivation));
  }
  for (size_t i = 0; i < out.features.size(); ++i) {
    out.score += static_cast<double>(model.weights[i]) * out.features[i];
  }
  if (details) AddDetails(derivation, out);
  return out;
}

}  // namespace decoder
