#include "moses_ext/decoder/native/features/built_in.hh"
#include "moses_ext/decoder/native/tables/phrase_table.hh"

namespace decoder {
namespace {

// A penalty has one score, which value(pair) gives.
template <class Value>
class Penalty final : public Feature {
 public:
  explicit Penalty(Value value) : value_(value) {}

  Traits traits() const override {
    Traits traits;
    traits.target_factors = 0;
    return traits;
  }

  void ScoreOption(const PhrasePair& pair, void*, Scores& exact, Scores&) const override {
    exact.Add(0, value_(pair));
  }

 private:
  Value value_;
};

template <class Value>
FeaturePointer MakePenalty(Value value) {
  return std::make_shared<Penalty<Value>>(value);
}

}  // namespace

FeaturePointer WordPenalty() {
  return MakePenalty([](const PhrasePair& pair) { return -pair.target.size(); });
}

FeaturePointer PhrasePenalty() {
  return MakePenalty([](const PhrasePair&) { return 1; });
}

FeaturePointer UnknownWordPenalty() {
  return MakePenalty([](const PhrasePair& pair) { return pair.unknown ? kLowestScore : 0; });
}

}  // namespace decoder
