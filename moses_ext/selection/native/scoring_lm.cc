#include "moses_ext/selection/native/scoring_lm.hh"

#include <algorithm>
#include <cmath>

#include "moses_ext/selection/native/growing_lm.hh"

namespace selection {

ScoringLm::ScoringLm(int order, const std::vector<WordId>& classes, const Corpus& text,
                     double vocabulary_size)
    : order_(order), classes_(classes), unigrams_(classes.size()) {
  GrowingLm model(order, classes, text.size());
  model.Add(text);
  // Most probes are for absent n-grams, and an empty table keeps those short.
  table_.resize(5 * model.size() / 2);
  float unseen = -std::log2(model.UniformWeight() / vocabulary_size);
  for (WordId word = 0; word < unigrams_.size(); ++word)
    unigrams_[word] = {NgramKey(0, word), unseen, 0};
  model.ForEachNgram(text, vocabulary_size, [&](const GrowingLm::Ngram& ngram) {
    Entry& entry = ngram.order == 1 ? unigrams_[ngram.word] : table_[Locate(ngram.key)];
    entry = {ngram.key, -std::log2(ngram.probability), -std::log2(ngram.backoff)};
  });
}

size_t ScoringLm::Locate(uint64_t key) const {
  size_t at = Home(key);
  while (table_[at].key != key && table_[at].key != 0) at = at + 1 < table_.size() ? at + 1 : 0;
  return at;
}

// One order at a time for the whole line, so that the probes can be fetched together.
double ScoringLm::CrossEntropy(Line line, Scratch& scratch) const {
  auto& [tokens, found, keys] = scratch;
  size_t size = line.size() + 1;
  if (tokens.size() < size) tokens.resize(size), found.resize(size), keys.resize(size);
  for (size_t i = 0; i < size; ++i) {
    WordId word = i ? classes_[line[i - 1]] : kBegin;
    tokens[i] = {word, 1, unigrams_[word].key, unigrams_[word].bits, unigrams_[word].backoff_bits};
    found[i] = i;
  }
  // `found` lists the tokens that end a known n-gram of order n - 1. It is the next one's context.
  for (size_t n = 2, count = size; n <= static_cast<size_t>(order_); ++n) {
    size_t probes = 0;
    for (size_t k = 0; k < count && found[k] + 1 < size; ++k) {
      const Token& context = tokens[found[k]];
      Token& next = tokens[found[k] + 1];
      next.bits += context.backoff_bits;
      keys[probes] = NgramKey(context.key, next.word);
      found[probes] = found[k] + 1;
      probes += next.order == n - 1;
    }
    for (size_t k = 0; k < probes; ++k) __builtin_prefetch(&table_[Home(keys[k])]);
    count = 0;
    for (size_t k = 0; k < probes; ++k) {
      const Entry& entry = table_[Locate(keys[k])];
      if (!entry.key) continue;
      Token& token = tokens[found[k]];
      token = {token.word, static_cast<uint32_t>(n), entry.key, entry.bits, entry.backoff_bits};
      found[count++] = found[k];
    }
  }
  double bits = 0;
  for (size_t i = 1; i < size; ++i) bits += tokens[i].bits;
  return bits / line.size();
}

std::vector<double> ScoringLm::CrossEntropies(const Corpus& text, size_t threads) const {
  std::vector<Scratch> scratch(threads);
  std::vector<double> entropies(text.lines);
  MeasureLines(text, threads, entropies.data(),
               [&](Line line, size_t worker) { return CrossEntropy(line, scratch[worker]); });
  return entropies;
}

}  // namespace selection
