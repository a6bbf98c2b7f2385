// A sparse value for each n-gram of the translation, named as in "<s>:the".
#include <algorithm>

#include "moses_base/native/hash.hh"
#include "moses_ext/decoder/native/features/word_list.hh"

namespace decoder {
namespace {

constexpr int kLongestNgram = 8;  // features/target_ngrams.py has the same limit.

struct State {
  uint64_t key;
  // These are the last words that an n-gram can still reach, the latest first.
  std::string_view words[kLongestNgram - 1];
  int size;
};

class TargetNgramFeature final : public Feature {
 public:
  TargetNgramFeature(int factor, int shortest, int longest, const ListedWords& words)
      : factor_(factor), shortest_(shortest), longest_(longest), words_(words) {}

  Traits traits() const override {
    Traits traits;
    traits.scores = 0;
    traits.context = Context::kTarget;
    traits.state_bytes = sizeof(State);
    traits.state_has_key = true;
    traits.target_factors = 1u << factor_;
    return traits;
  }

  void Start(void* state) const override { Push("<s>", *new (state) State{}); }

  void Extend(const void* before, const PlacedOption& option, void* after,
              Scores& scores) const override {
    State& state = *new (after) State(*static_cast<const State*>(before));
    const Phrase& target = option.pair->target;
    target.ForEachWord(factor_, [&](std::string_view word) {
      if (!words_.Has(word)) {
        state.size = 0;
        return;
      }
      Count(state, word, shortest_, scores);
      Push(word, state);
    });
    if (option.completes && target.size() > 0) Count(state, "</s>", std::max(shortest_, 2), scores);
    state.key = state.size;
    for (int i = 0; i < state.size; ++i) {
      state.key = base::HashCombine(state.key, base::HashBytes(state.words[i]));
    }
  }

 private:
  void Push(std::string_view word, State& state) const {
    state.size = std::min(state.size + 1, longest_ - 1);
    std::copy_backward(state.words, std::end(state.words) - 1, std::end(state.words));
    state.words[0] = word;
  }

  // Counts the n-grams that end in `word`.
  static void Count(const State& state, std::string_view word, int shortest, Scores& scores) {
    std::string name(word);
    for (int length = 1; length <= state.size + 1; ++length) {
      if (length > 1) name.insert(0, JoinName(state.words[length - 2], ":"));
      if (length >= shortest) scores.AddSparse(name, 1);
    }
  }

  int factor_, shortest_, longest_;
  WordList words_;
};

}  // namespace

FeaturePointer TargetNgrams(int factor, int shortest, int longest, const ListedWords& words) {
  return std::make_shared<TargetNgramFeature>(factor, shortest, std::min(longest, kLongestNgram),
                                              words);
}

}  // namespace decoder
