// Tables that mix other tables while decoding (Sennrich, Schwenk and Aransa 2013).
#pragma once

#include <memory>

#include "moses_base/native/flat_map.hh"
#include "moses_ext/decoder/native/tables/phrase_table.hh"

namespace decoder {

// For each score, the weight of each component.
using MixingWeights = std::vector<std::vector<float>>;

// This is Moses's PhraseDictionaryMultiModel: each score is a weighted sum of probabilities.
class InterpolatedTable final : public PhraseTable {
 public:
  // `components` are numbers of the model's tables. Each gives at most `limit` entries.
  InterpolatedTable(std::vector<size_t> components, MixingWeights weights, size_t limit)
      : components_(std::move(components)), weights_(std::move(weights)), limit_(limit) {}

  Entries Find(std::string_view source, const OtherTables& others, Arena& arena) const override;

 private:
  std::vector<size_t> components_;
  MixingWeights weights_;
  size_t limit_;
};

// WordCounts holds how often a word is linked to a given word, and how often the given word occurs.
class WordCounts {
 public:
  // Each line is 'word given joint-count count-of-given'.
  void AddLines(std::string_view block, size_t first_line);

  float Joint(std::string_view given, std::string_view word) const;
  float Marginal(std::string_view given) const;

 private:
  base::FlatMap<float> counts_;
};

// This is Moses's PhraseDictionaryMultiModelCounts: it computes the four standard scores from
// weighted counts.
class CountedTable final : public PhraseTable {
 public:
  struct Component {
    size_t pairs;    // The table with the counts of a pair, of its target and of its source.
    size_t targets;  // The table with the count of each target phrase.
    std::shared_ptr<const WordCounts> source_given_target, target_given_source;
  };

  // With `interpolates`, the weights apply to probabilities instead of counts.
  CountedTable(std::vector<Component> components, MixingWeights weights, bool interpolates)
      : components_(std::move(components)),
        weights_(std::move(weights)),
        interpolates_(interpolates) {}

  Entries Find(std::string_view source, const OtherTables& others, Arena& arena) const override;

 private:
  template <class Counts>
  double Probability(int score, Counts&& counts) const;
  double LexicalWeight(int score, Phrase source, const TableEntry& entry) const;

  std::vector<Component> components_;
  MixingWeights weights_;
  bool interpolates_;
};

}  // namespace decoder
