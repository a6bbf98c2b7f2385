// Maximum entropy on the blocks' boundary words (Xiong et al. 2006, section 3.2), with both their
// first and their last words. Saved models hold the features' hashes.
#pragma once

#include <array>

#include "moses_base/native/flat_map.hh"
#include "phrase_tables/reordering/native/classifier.hh"

namespace reordering {

// An example has this many features of one word, and then as many of two.
constexpr size_t kWordFeatures = 8;

inline BlockView Ends(Phrase source, Phrase target) {
  BlockView view{0, 0, {source[0], source[source.size - 1], 0, 0}};
  if (target.size) view.ends[2] = target[0], view.ends[3] = target[target.size - 1];
  return view;
}

inline uint64_t WordFeature(const BlockView& block, bool second, int end) {
  return base::HashCombine(4 * second + end, block.ends[end]);
}

// A block's source word with its target word, at its start (0) or its end (1).
inline uint64_t InnerFeature(const BlockView& block, bool second, int end) {
  return base::HashCombine(WordFeature(block, second, end), block.ends[2 + end]);
}

// The same end of both blocks.
inline uint64_t PairFeature(const BlockView& first, const BlockView& second, int end) {
  return base::HashCombine(base::HashCombine(8 + end, first.ends[end]), second.ends[end]);
}

inline std::array<uint64_t, 2 * kWordFeatures> AllFeatures(const BlockView& first,
                                                           const BlockView& second) {
  std::array<uint64_t, 2 * kWordFeatures> keys;
  for (int end = 0; end < 4; ++end) {
    keys[end] = WordFeature(first, false, end);
    keys[4 + end] = WordFeature(second, true, end);
    keys[8 + end] = InnerFeature(end < 2 ? first : second, end >= 2, end % 2);
    keys[12 + end] = PairFeature(first, second, end);
  }
  return keys;
}

class MaxEnt : public Classifier {
 public:
  MaxEnt(const uint64_t* keys, const float* weights, size_t count, float bias) : bias_(bias) {
    for (size_t i = 0; i < count; ++i) weights_.Insert(keys[i], weights[i]);
  }

  std::unique_ptr<BlockReader> NewReader() const override {
    return std::make_unique<Reader>(*this);
  }

  float LogOdds(const BlockView& first, const BlockView& second) const override {
    float sum = bias_ + first.as_first + second.as_second;
    for (int end = 0; end < 4; ++end) sum += Weight(PairFeature(first, second, end));
    return sum;
  }

 private:
  struct Reader : BlockReader {
    explicit Reader(const MaxEnt& owner) : model(owner) {}

    BlockView Read(Phrase source, Phrase target) override {
      BlockView view = Ends(source, target);
      for (bool second : {false, true}) {
        float& sum = second ? view.as_second : view.as_first;
        for (int end = 0; end < 4; ++end) sum += model.Weight(WordFeature(view, second, end));
        for (int end = 0; end < 2; ++end) sum += model.Weight(InnerFeature(view, second, end));
      }
      return view;
    }

    const MaxEnt& model;
  };

  float Weight(uint64_t key) const {
    const float* weight = weights_.Find(key);
    return weight ? *weight : 0;
  }

  base::FlatMap<float> weights_;
  float bias_;
};

}  // namespace reordering
