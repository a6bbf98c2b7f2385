// A translation option is a phrase pair with every score that does not depend on its context.
#pragma once

#include "moses_base/native/numbers.hh"
#include "moses_base/native/text.hh"
#include "moses_ext/decoder/native/features/reordering.hh"
#include "moses_ext/decoder/native/model.hh"

namespace decoder {

// This is a list of the values that an option has from its tables, its markup or its lattice.
struct StoredScores {
  const Slot* slot = nullptr;  // Null if the list is empty.
  LogScores values;
  std::string_view sparse;
  const StoredScores* next = nullptr;

  template <class Visit>
  void ForEachDense(Visit&& visit) const {
    for (size_t score = 0; score < slot->weights.size(); ++score) visit(score, values[score]);
  }

  void AddSparseTo(Scores& scores) const {
    for (std::string_view rest = sparse; !rest.empty();) {
      std::string_view name = base::TakeUntil(rest, ' ');
      float value;
      if (base::ParseNumber(base::TakeUntil(rest, ' '), value)) scores.AddSparse(name, value);
    }
  }

  template <class Visit>
  void ForEach(Visit&& visit) const {
    for (const StoredScores* part = this; part && part->slot; part = part->next) visit(*part);
  }

  // Returns the list with one more part at its front.
  StoredScores With(const Slot& more_slot, LogScores more_values, std::string_view more_sparse,
                    Arena& arena) const {
    return {&more_slot, more_values, more_sparse, slot ? arena.Keep(*this) : nullptr};
  }
};

// All scores are weighted. What an option points to lives in its table or in an arena.
struct Option {
  float score = 0;            // Of all that needs no context.
  float estimate = 0;         // `score` and a guess at what the stateful features add.
  float bound = 0;            // `score` and the most that they can add.
  float placed_bound = 0;     // The part of `bound` from features that read positions.
  void** data = nullptr;      // What each of the model's stateful features keeps.
  uint64_t forward_hash = 0;  // Of the forward scores, for recombination.
  float reordering[kAspects][4] = {};

  PhrasePair pair;
  std::string_view text;  // The target with the output's factors.
  // A translation's hash is h * text_factor + text_hash after each phrase, however it is cut.
  uint64_t text_factor = 1, text_hash = 0;

  StoredScores stored;
  const LogScores* reordering_scores = nullptr;  // In each reordering model; null where absent.

  int words() const { return pair.target.size(); }
};

// Calls visit(aspect, orientation, slot, column, value) for each reordering score of the option.
template <class Visit>
void ForEachReorderingScore(const Model& model, const Option& option, Visit&& visit) {
  for (size_t i = 0; i < model.reorderings.size(); ++i) {
    const ReorderingFeature& feature = model.reorderings[i];
    LogScores scores = option.reordering_scores[i];
    if (!scores) continue;
    auto visit_direction = [&](Aspect aspect, int first_column) {
      for (int orientation = 0; orientation < 4; ++orientation) {
        int column = first_column + feature.column[orientation];
        visit(aspect, orientation, *feature.slot, column, scores[column]);
      }
    };
    if (feature.backward) visit_direction(feature.hierarchical ? kHierBackward : kBackward, 0);
    if (feature.forward) {
      visit_direction(feature.hierarchical ? kHierForward : kForward,
                      feature.backward ? feature.columns() : 0);
    }
  }
}

}  // namespace decoder
