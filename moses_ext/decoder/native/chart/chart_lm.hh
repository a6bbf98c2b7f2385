// Language model scores of blocks whose context is not known yet (Heafield et al. 2011).
#pragma once

#include <memory>
#include <vector>

#include "lm/state.hh"
#include "moses_ext/decoder/native/options/options.hh"

namespace decoder {

// A state stands for that of every model. All scores are weighted.
class ChartLm {
 public:
  struct Scored {
    float score;
    uint32_t state;  // Valid until Forget, unless it is kept.
  };

  // KenLM's chart scoring is a template of the model's type.
  struct Scorer {
    using State = lm::ngram::ChartState;
    virtual ~Scorer() = default;
    virtual void Start(State& out) const = 0;
    virtual float Phrase(const LmPhrase& phrase, State& out) const = 0;
    virtual float Join(const State& left, const State& right, bool ends, State& out) const = 0;
  };

  explicit ChartLm(const Model& model);

  uint32_t Start();  // After <s>.
  Scored Phrase(const Option& option);
  // What it adds to the scores of two kept states; with </s> if the sentence `ends`.
  Scored Join(uint32_t left, uint32_t right, bool ends);

  uint32_t Keep(uint32_t state);
  uint64_t Hash(uint32_t state) const;  // Of one that is not kept.
  void Forget() { used_ = 0; }

 private:
  uint32_t NewState();

  std::vector<std::unique_ptr<Scorer>> scorers_;
  std::vector<float> weights_;
  std::vector<Scorer::State> kept_, passing_;
  uint32_t used_ = 0;
};

}  // namespace decoder
