#include "moses_ext/decoder/native/search/transitions.hh"

namespace decoder {
namespace {

// Without a distortion limit, each stack needs rows for the spans of the whole sentence. They are
// forgotten beyond these numbers, which a usual sentence never reaches.
constexpr size_t kMostRows = 1 << 16, kMostTransitions = 1 << 21;

// Room is made for this many further states at a time.
constexpr size_t kStatesAtOnce = 64;

}  // namespace

Transitions::Transitions(const Model& model, Context context, const Sentence& sentence,
                         bool by_rows, bool merges_like_moses)
    : features_(model, context), states_(2 * features_.state_words()) {
  if (!by_rows && (context == Context::kTarget || !empty())) recent_.resize(kRecent);
  if (merges_like_moses) moses_keys_.push_back(0);
  placed_.sentence = sentence.words();
  features_.Start(states_.data());
}

void Transitions::BeginStack(bool completes) {
  placed_.completes = completes;
  if (completes || rows_.size() > kMostRows || used_ > kMostTransitions) {
    rows_.Clear();
    transitions_.clear();
    used_ = 0;
  }
}

Transitions::Transition Transitions::Score(uint32_t state, const Option& option) {
  size_t words = features_.state_words();
  Scores scores;
  uint64_t hash = features_.Extend(
      StateOf(state), option, placed_, states_.data() + state_count_ * words,
      [&](const WeightedFeature& feature) -> Scores& { return feature.Weigh(scores); });
  if (placed_.completes) return {scores.total, kStart};
  uint64_t moses_key = moses_keys_.empty() ? 0 : features_.MosesKey(StateOf(state_count_));
  auto [number, added] = numbers_.Insert(hash ^ moses_key, state_count_);
  if (added && !moses_keys_.empty()) moses_keys_.push_back(moses_key >> 32);
  if (added && ++state_count_ * words == states_.size()) {
    states_.resize((state_count_ + kStatesAtOnce) * words);
  }
  return {scores.total, number};
}

}  // namespace decoder
