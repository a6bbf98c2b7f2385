// Translation options: target phrases with every score that does not depend on their context.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "lm/state.hh"
#include "moses_ext/decoder/native/features/reordering.hh"
#include "moses_ext/decoder/native/model.hh"

namespace decoder {

// A phrase as one language model sees it without context.
struct LmPhrase {
  struct Word {
    lm::WordIndex id;
    float rest;  // The log10 probability of the words after this one.
  };
  std::vector<Word> words;
  lm::ngram::State state;
  uint64_t state_hash;
};

inline uint64_t StateHash(const lm::ngram::State& state) {
  uint64_t hash = state.length;
  for (size_t i = 0; i < state.length; ++i) hash = base::HashCombine(hash, state.words[i]);
  return hash;
}

// The log10 probability of `phrase` after `before`. If the state after it is the phrase's own,
// `own` becomes true; else it is written to `after`.
inline float ScoreInContext(const lm::base::Model& lm, const lm::ngram::State& before,
                            const LmPhrase& phrase, lm::ngram::State& after, bool& own) {
  float score = 0;
  if (phrase.words.empty()) after = before;
  lm::ngram::State inside;
  for (size_t i = 0; i < phrase.words.size(); ++i) {
    if (i) inside = after;
    score += lm.BaseScore(i ? &inside : &before, phrase.words[i].id, &after);
    own = after.length <= i + 1;  // The context matters no further.
    if (own) return score + phrase.words[i].rest;
  }
  own = false;
  return score;
}

struct Option {
  float score = 0;     // Weighted, without language models, distortion and reordering.
  float estimate = 0;  // `score` and the language models without context.
  float bound = 0;     // `score` and the most that the language models can add.
  float reordering[kAspects][4] = {};  // Weighted.
  uint64_t forward_hash = 0;           // Of the forward scores, for recombination.
  // A translation's hash is h * text_factor + text_hash after each phrase, however it is cut.
  uint64_t text_factor = 1, text_hash = 0;

  TableEntry entry;  // `scores` is null unless it comes from a table.
  int table = 0;
  int words = 0;
  bool unknown = false;
  float forced_score = 0;                      // The log probability given in markup.
  std::vector<LmPhrase> lm;                    // One for each language model.
  std::vector<TableEntry> reordering_entries;  // One for each model; null scores if it has none.
};

// Calls add(offset, value) for the features behind Option::score.
template <class Add>
void ForEachOwnFeature(const Model& model, const Option& option, Add&& add) {
  add(model.word_penalty, -option.words);
  add(model.phrase_penalty, 1);
  if (option.unknown) return add(model.unknown_penalty, kLowestScore);
  const TableFeature& table = model.tables[option.table];
  size_t count = table.image->scores();
  for (size_t i = 0; i < count; ++i) {
    add(table.offset + i,
        option.entry.scores ? option.entry.Score(i) : option.forced_score / count);
  }
}

// Calls visit(aspect, orientation, offset, value) for each reordering score of the option.
template <class Visit>
void ForEachReorderingScore(const Model& model, const Option& option, Visit&& visit) {
  for (size_t i = 0; i < option.reordering_entries.size(); ++i) {
    const ReorderingFeature& feature = model.reorderings[i];
    const TableEntry& entry = option.reordering_entries[i];
    if (!entry.scores) continue;
    for (int forward = !feature.backward; forward <= feature.forward; ++forward) {
      int first = forward && feature.backward ? feature.columns() : 0;
      for (int orientation = 0; orientation < 4; ++orientation) {
        int column = first + feature.column[orientation];
        visit((feature.hierarchical ? kHierBackward : kBackward) + forward, orientation,
              feature.offset + column, entry.Score(column));
      }
    }
  }
}

using OptionList = std::shared_ptr<const std::vector<Option>>;

// Makes options under one set of weights. Safe for any number of threads.
class OptionSource {
 public:
  explicit OptionSource(const Model& model) : model_(model) {}

  // The best translations of `source` in one table; null if there are none.
  OptionList FromTable(size_t table, std::string_view source) const;

  // These two keep views of their arguments.
  Option Unknown(std::string_view word, bool drop) const;
  Option Forced(std::string_view source, std::string_view target, float probability) const;

 private:
  void Estimate(Option& option) const;
  void Complete(std::vector<Option>& options, std::string_view source) const;

  const Model& model_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<uint64_t, OptionList> cache_;
};

}  // namespace decoder
