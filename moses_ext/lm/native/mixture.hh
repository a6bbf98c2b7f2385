// A linear mixture of language models, and its approximation by one backoff model: each n-gram of
// any model gets its exact mixed probability, and the backoffs are then fitted so that each context
// sums to 1 (Stolcke 2002).
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "moses_ext/lm/native/arpa_text.hh"
#include "moses_ext/lm/native/model.hh"
#include "moses_ext/lm/native/tokens.hh"

namespace lmx {

class Mixture {
 public:
  // The models have listed their words, and must outlive the mixture.
  explicit Mixture(std::vector<const Model*> models);

  // For each model, the part of <unk>'s probability that it gives to a word which only others
  // know. It is as much as its padding can pay for, so knowing fewer words gains nothing.
  const std::vector<double>& unknown_shares() const { return shares_; }

  // Takes the n-grams from the next block of an ARPA file that KenLM has accepted.
  void AddNgrams(std::string_view block);

  // Call once, after the last AddNgrams.
  void Estimate(const std::vector<double>& weights, size_t threads);

  std::vector<size_t> sizes() const;
  ArpaText Format(int order, size_t from, size_t to) const;

 private:
  struct Entry {
    std::array<WordId, kMaxOrder> words{};
    float probability = 0, backoff = 1;
    bool operator<(const Entry& other) const { return words < other.words; }
  };

  double Mix(const Entry& entry, int order, const std::vector<double>& weights) const;
  const Entry* Find(const WordId* words, int order) const;
  void Index(int order);
  double BackedOff(const WordId* words, int order) const;
  void FitBackoffs(int order, size_t threads);

  std::vector<const Model*> models_;
  base::Vocabulary words_ = NewVocabulary();
  std::vector<std::vector<lm::WordIndex>> indices_;  // By model and word.
  std::vector<double> shares_;
  std::vector<std::vector<Entry>> entries_;       // By order, from 1.
  std::vector<std::vector<const Entry*>> slots_;  // A hash table for each order but the highest.
  int section_ = 0;
};

}  // namespace lmx
