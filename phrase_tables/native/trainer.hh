// Steps 4 to 7 of Moses's training, without sorting any text.
//
// Instances go first into buckets by a hash of their target phrase, where that phrase is counted.
// From there they go into buckets by ranges of source phrases. Each of those is a piece of the
// finished tables, which can be sorted and scored by itself.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "phrase_tables/native/buckets.hh"
#include "phrase_tables/native/scorer.hh"
#include "phrase_tables/native/word_table.hh"

namespace tables {

class Trainer {
 public:
  // Renumbers the words of both sides. The arguments must outlive the trainer, and the links must
  // fit their sentences.
  Trainer(Sentences& source, Sentences& target, const Alignments& links, int max_length,
          ScoreOptions options);

  // Keeps `budget_bytes` of instances in memory, and the rest in the empty file `spill_file`.
  void ExtractAndCount(size_t budget_bytes, int spill_file, size_t threads);
  // After ExtractAndCount, once for each piece. Threads may score different pieces at once.
  ScoredLines ScorePiece(size_t piece);

  size_t pieces() const { return splitters_.size() + 1; }
  size_t spilled_bytes() const { return buckets_ ? buckets_->spilled_bytes() : 0; }
  // The memory that cannot be spilled: the corpus and the word table.
  size_t fixed_bytes() const;
  const WordTable& words() const { return words_; }

 private:
  void ChooseSplitters();
  bool Precedes(Words one, Words other) const;
  size_t PieceOf(Words source) const;
  void CountTargets(size_t bucket);
  std::vector<uint32_t> Record(const std::vector<PhraseCounts>& targets,
                               const std::vector<uint32_t>& pair_counts);

  AlignedCorpus corpus_;
  int max_length_;
  ScoreOptions options_;
  WordTable words_;
  WordId separator_;
  std::vector<Words> splitters_;       // The first source phrase of each piece but the first.
  std::vector<uint32_t> first_piece_;  // By word: the number of splitters that start before it.
  std::unique_ptr<Buckets> buckets_;   // The pieces, and then as many by target phrase.
  Statistics statistics_;
  base::Vocabulary known_counts_;  // It numbers the entries of statistics_.targets by their bytes.
  std::mutex statistics_mutex_;
};

}  // namespace tables
