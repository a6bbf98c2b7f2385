#include "moses_ext/decoder/native/output/translation.hh"

#include <algorithm>

namespace decoder {
namespace {

void AppendWords(std::string_view words, std::string& text) {
  if (!text.empty() && !words.empty()) text.push_back(' ');
  text.append(words);
}

void AddDetails(Derivation derivation, Translation& out) {
  int written = 0;
  for (const Hypothesis* step : derivation) {
    const Option& option = *step->option;
    out.segments.emplace_back(step->range.begin, step->range.end, option.words(),
                              option.pair.unknown);
    size_t first = out.links.size();
    for (Link link : option.pair.links) {
      out.links.emplace_back(step->range.begin + link.source, written + link.target);
    }
    std::sort(out.links.begin() + first, out.links.end());
    written += option.words();
  }
  std::sort(derivation.begin(), derivation.end(),
            [](auto* a, auto* b) { return a->range.begin < b->range.begin; });
  for (const Hypothesis* step : derivation) {
    AppendWords(step->option->pair.source.text(), out.source);
  }
}

}  // namespace

// A Recorder gives features a Scores that keeps their values.
class Describer::Recorder final : SparseSink {
 public:
  explicit Recorder(Describer& owner) : owner_(owner), values_(owner.model_.size()) {}

  Scores& For(const Slot& slot) {
    slot_ = &slot;
    scores_.values = values_.data() + slot.offset;
    scores_.sparse = this;
    return scores_;
  }

  // Writes the dense values of a feature into a feature vector.
  void Finish(const WeightedFeature& each, std::vector<float>& features) const {
    for (int score = 0; score < each.traits.scores; ++score) {
      size_t place = each.slot->offset + score;
      features[place] = each.feature->Unit(score) * values_[place];
    }
  }

  mutable SparseValues sparse;

 private:
  float Take(const char* name, size_t name_bytes, float value) const override {
    uint32_t number = owner_.NumberOf(*slot_, {name, name_bytes});
    sparse.push_back({number, value, slot_->Take(name, name_bytes, value)});
    return 0;
  }

  Describer& owner_;
  std::vector<double> values_;
  const Slot* slot_ = nullptr;
  Scores scores_;
};

Describer::Describer(const Model& model, const Settings& settings, const Sentence& sentence,
                     MergeScorer& merges)
    : model_(model),
      settings_(settings),
      sentence_(sentence),
      merges_(merges),
      distortion_(model, settings, sentence),
      groups_{{model, Context::kTarget}, {model, Context::kPositions}} {}

uint32_t Describer::NumberOf(const Slot& slot, std::string_view name) {
  if (!slot.shown) return kHidden;
  uint64_t hash = base::HashCombine(base::HashBytes(slot.name), base::HashBytes(name));
  auto [number, added] = name_numbers_.Insert(hash, names_->size());
  if (added) names_->push_back((slot.name + "_").append(name));
  return number;
}

// A list has each option many times, so the values of its tables and of the features without dense
// scores are worked out once.
const Describer::SparseValues& Describer::SparseValuesOf(const Option& option) {
  auto [known, added] = values_of_options_.try_emplace(&option);
  if (!added) return known->second;
  Recorder recorder(*this);
  option.stored.ForEach(
      [&](const StoredScores& part) { part.AddSparseTo(recorder.For(*part.slot)); });
  for (const WeightedFeature& each : model_.stateless) {
    if (each.traits.scores > 0 || !each.traits.adds_exact_scores) continue;
    Scores unused_estimate;
    each.feature->ScoreOption(option.pair, nullptr, recorder.For(*each.slot),
                              each.Weigh(unused_estimate));
  }
  return known->second = std::move(recorder.sparse);
}

void Describer::SumSparse(const SparseValues& values, Translation& out) {
  places_.resize(names_->size(), kHidden);
  for (auto [name, value, weighted] : values) {
    out.score += weighted;
    if (name == kHidden) continue;
    if (places_[name] == kHidden) {
      places_[name] = out.sparse.size();
      out.sparse.emplace_back(name, 0);
    }
    out.sparse[places_[name]].second += value;
  }
  for (auto [name, value] : out.sparse) places_[name] = kHidden;
  std::sort(out.sparse.begin(), out.sparse.end(),
            [&names = *names_](auto a, auto b) { return names[a.first] < names[b.first]; });
  out.sparse_names = names_;
}

void Describer::AddOptionScores(const Option& option, Recorder& recorder,
                                std::vector<float>& features) {
  option.stored.ForEach([&](const StoredScores& part) {
    part.ForEachDense(
        [&](size_t score, float value) { features[part.slot->offset + score] += value; });
  });
  const SparseValues& known = SparseValuesOf(option);
  recorder.sparse.insert(recorder.sparse.end(), known.begin(), known.end());
  for (const auto* group : {&model_.stateless, &model_.stateful}) {
    for (const WeightedFeature& each : *group) {
      bool is_known = group == &model_.stateless && each.traits.scores == 0;
      if (is_known || !each.traits.adds_exact_scores) continue;
      if (group == &model_.stateful)
        scratch_.resize(WordsFor(each.feature->OptionBytes(option.pair)));
      Scores unused_estimate;
      each.feature->ScoreOption(option.pair, scratch_.data(), recorder.For(*each.slot),
                                each.Weigh(unused_estimate));
    }
  }
}

void Describer::AddReordering(const Hypothesis& before, const Hypothesis& step, const Gaps& gaps,
                              std::vector<float>& features) const {
  if (model_.distortion) {
    features[model_.distortion->offset] +=
        -distortion_.Cost(before.range, step.range, gaps[0].begin);
  }
  auto is_open = [&](int word) { return OpenWords(gaps, {word, word + 1}) > 0; };
  Orientation plain = Orient(before.range, step.range);
  const int taken[kAspects] = {plain, plain, OrientHierBackward(before.blocks, step.range),
                               OrientHierForward(before.range, step.range, is_open)};
  for (bool forward : {false, true}) {
    const Option* scored = forward ? before.option : step.option;
    if (!scored) continue;
    ForEachReorderingScore(model_, *scored,
                           [&](int aspect, int way, const Slot& slot, int column, float value) {
                             bool is_forward = aspect == kForward || aspect == kHierForward;
                             if (is_forward == forward && way == taken[aspect])
                               features[slot.offset + column] += value;
                           });
  }
}

Translation Describer::Describe(const Derivation& derivation) {
  Translation out;
  out.features.resize(model_.size());
  if (derivation.empty()) return out;

  Recorder recorder(*this);
  auto scores_of = [&](const WeightedFeature& each) -> Scores& { return recorder.For(*each.slot); };
  size_t first_words = groups_[0].state_words(), words = first_words + groups_[1].state_words();
  std::vector<StateWord> state(words), next(words);
  groups_[0].Start(state.data());
  groups_[1].Start(state.data() + first_words);
  Arena arena;
  Gaps gaps{arena.Keep(Range(0, sentence_.size())), 1};
  const Hypothesis start, *before = &start;
  for (const Hypothesis* step : derivation) {
    const Option& option = *step->option;
    AppendWords(option.text, out.text);
    AddOptionScores(option, recorder, out.features);
    AddReordering(*before, *step, gaps, out.features);
    bool completes = step == derivation.back();
    PlacedOption placed{{}, {}, completes, step->range, gaps, sentence_.words()};
    groups_[0].Extend(state.data(), option, placed, next.data(), scores_of);
    groups_[1].Extend(state.data() + first_words, option, placed, next.data() + first_words,
                      scores_of);
    state.swap(next);
    gaps = Without(gaps, step->range, arena);
    before = step;
  }
  for (const WeightedFeature& each : model_.stateless) recorder.Finish(each, out.features);
  for (const WeightedFeature& each : model_.stateful) recorder.Finish(each, out.features);
  SumSparse(recorder.sparse, out);
  merges_.AddValues(derivation, out.features);
  for (const SlotPointer& slot : model_.slots) {
    for (size_t i = 0; i < slot->weights.size(); ++i) {
      out.score += static_cast<double>(slot->weights[i]) * out.features[slot->offset + i];
    }
  }
  if (settings_.details) AddDetails(derivation, out);
  return out;
}

}  // namespace decoder
