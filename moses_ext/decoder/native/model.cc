#include "moses_ext/decoder/native/model.hh"

#include "moses_base/native/errors.hh"

namespace decoder {

void Model::Add(std::shared_ptr<const Feature> feature, SlotPointer slot) {
  Traits traits = feature->traits();
  if (traits.scores < 0 || static_cast<size_t>(traits.scores) > slot->weights.size()) {
    throw base::InputError("the library of " + slot->name + " has " +
                           std::to_string(traits.scores) + " scores, but its kind declares " +
                           std::to_string(slot->weights.size()) + "; make them agree");
  }
  std::vector<float> weights = slot->weights;
  for (int score = 0; score < traits.scores; ++score) weights[score] *= feature->Unit(score);
  weights.push_back(0);  // Scores tells weighing from recording by a pointer that is not null.
  auto& group = traits.context == Context::kPhrasePair ? stateless : stateful;
  group.push_back({std::move(feature), std::move(slot), traits, std::move(weights)});
}

}  // namespace decoder
