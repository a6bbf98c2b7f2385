// This decoder feature counts the target words that repeat the word before them, as in "die die".
#include <cstdlib>
#include <functional>
#include <moses_ext/feature.hh>

using namespace moses_ext;

class Repetition : public Feature {
 public:
  explicit Repetition(const Arguments& arguments) : shortest_(std::atoi(arguments["shortest"])) {}

  Traits traits() const override {
    Traits traits;
    traits.context = Context::kTarget;    // It must see the end of the translation so far.
    traits.state_bytes = sizeof(size_t);  // The state is a hash of the last word.
    return traits;
  }

  void Extend(const void* before, const PlacedOption& option, void* after,
              Scores& scores) const override {
    size_t last_word = *static_cast<const size_t*>(before);
    option.pair->target.ForEachWord(0, [&](std::string_view word) {
      size_t hash = std::hash<std::string_view>()(word);
      if (hash == last_word && word.size() >= shortest_) scores.Add(0, 1);
      last_word = hash;
    });
    *static_cast<size_t*>(after) = last_word;
  }

  // Each word adds 0 or 1. Knowing that lets the search skip hopeless phrases.
  Interval Bound(const PhrasePair& pair, const void*, int) const override {
    return {0, static_cast<float>(pair.target.size())};
  }

 private:
  size_t shortest_;  // Words with fewer bytes may repeat.
};

MOSES_EXT_FEATURE(Repetition)
