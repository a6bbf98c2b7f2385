// Queries of KenLM's probing models that the compiler can inline, and that can be announced.
//
// Most of a query's time goes into waiting for memory. KenLM has no call that fetches an n-gram
// ahead, so this reaches its hash tables, whose layout is that of the version in cmake/kenlm.cmake.
#pragma once

#include <algorithm>

#include "lm/model.hh"
#include "moses_ext/decoder/include/moses_ext/feature.hh"
#include "moses_ext/decoder/native/features/ngram_filter.hh"

namespace decoder {

using lm::ngram::detail::CombineWordHash;
using moses_ext::View;

namespace probing {

using Search = lm::ngram::detail::HashedSearch<lm::ngram::BackoffValue>;
using Model = lm::ngram::detail::GenericModel<Search, lm::ngram::ProbingVocabulary>;
using Middle = util::ProbingHashTable<lm::ngram::BackoffValue::ProbingEntry, util::IdentityHash>;
using Longest = util::ProbingHashTable<lm::ngram::detail::ProbEntry, util::IdentityHash>;

// An explicit instantiation may name a private member. This one hands the member to a function.
template <class Tag, auto kMember>
struct Reveal {
  friend constexpr auto MemberOf(Tag) { return kMember; }
};

template <int>
struct Tag {};
constexpr auto MemberOf(Tag<0>);
constexpr auto MemberOf(Tag<1>);
constexpr auto MemberOf(Tag<2>);
template struct Reveal<Tag<0>, &Model::search_>;
template struct Reveal<Tag<1>, &Search::middle_>;
template struct Reveal<Tag<2>, &Search::longest_>;

inline std::vector<NgramFilter> FiltersOf(const Model& model) {
  const Search& search = model.*MemberOf(Tag<0>());
  std::vector<NgramFilter> filters;
  for (const Middle& table : search.*MemberOf(Tag<1>())) filters.emplace_back(table);
  filters.emplace_back(search.*MemberOf(Tag<2>()));
  return filters;
}

}  // namespace probing

// This is a word of a phrase, as scored behind the phrase's earlier words alone.
struct PhraseWord {
  uint64_t hash;  // Of the n-gram from the phrase's start to this word.
  lm::WordIndex id;
  float score;      // The log probability.
  float rest;       // That of all the words after this one.
  bool is_longest;  // Whether no n-gram that ends here reaches into the context.
};

// Any other type of model gets KenLM's own query, and fetches nothing ahead.
template <class Lm>
class Query {
 public:
  Query(const Lm& model, const std::vector<NgramFilter>&) : model_(model) {}

  float Score(const lm::ngram::State& before, lm::WordIndex word, lm::ngram::State& after) const {
    return model_.Score(before, word, after);
  }

  // Fills in the word, but for its `rest`. `position` counts the phrase's earlier words.
  void ScoreInPhrase(const lm::ngram::State& before, size_t /*position*/, PhraseWord& word,
                     lm::ngram::State& after) const {
    word.score = Score(before, word.id, after);
  }

  // Adds the log probability of a phrase behind a context to `score`. Returns false if the state
  // after it is the phrase's `own`, and else writes that state.
  bool ScorePhrase(const lm::ngram::State& before, View<PhraseWord> words,
                   const lm::ngram::State& /*own*/, float& score, lm::ngram::State& after) const {
    after = before;
    for (size_t i = 0; i < words.size; ++i) {
      score += Score(lm::ngram::State(after), words[i].id, after);
      if (after.length <= i + 1) return score += words[i].rest, false;
    }
    return true;
  }

  void Prefetch(const lm::ngram::State&, lm::WordIndex) const {}
  void Prefetch(const lm::ngram::State&, View<PhraseWord>) const {}

 private:
  const Lm& model_;
};

template <>
class Query<lm::ngram::ProbingModel> {
 public:
  Query(const probing::Model& model, const std::vector<NgramFilter>& filters)
      : search_(model.*MemberOf(probing::Tag<0>())),
        middle_((search_.*MemberOf(probing::Tag<1>())).data()),
        longest_(search_.*MemberOf(probing::Tag<2>())),
        filters_(filters.data()),
        middle_orders_(model.Order() - 2) {}

  // Returns the base-10 log probability, bit for bit as KenLM's Score does.
  float Score(const lm::ngram::State& before, lm::WordIndex id, lm::ngram::State& after) const {
    PhraseWord word;
    word.id = id;
    ScoreInPhrase(before, 0, word, after);
    return word.score;
  }

  void ScoreInPhrase(const lm::ngram::State& before, size_t position, PhraseWord& word,
                     lm::ngram::State& after) const {
    uint64_t unused;
    auto unigram = search_.LookupUnigram(word.id, word.hash, word.is_longest, unused);
    word.score = unigram.Prob();
    after.backoff[0] = unigram.Backoff();
    after.words[0] = word.id;
    std::copy_n(before.words, kContext - 1, after.words + 1);
    auto [matched, kept] =
        ReachBack(word, 0, before.words, before.length, before.backoff, after.backoff + 1);
    after.length = kept ? kept + 1 : lm::ngram::HasExtension(unigram.Backoff());
    word.is_longest |= matched < position;
  }

  // This looks up only the n-grams that reach into the context.
  bool ScorePhrase(const lm::ngram::State& before, View<PhraseWord> words,
                   const lm::ngram::State& own, float& score, lm::ngram::State& after) const {
    float backoffs[kContext];
    std::copy_n(before.backoff, kContext, backoffs);
    size_t context = before.length;
    for (size_t i = 0; i < words.size; ++i) {
      PhraseWord word = words[i];
      context = ReachBack(word, i, before.words, context, backoffs, backoffs).kept;
      score += word.score;
      if (context == 0) return score += word.rest, false;
    }
    after = own;
    after.length = words.size + context;
    for (size_t i = 0; i < words.size; ++i) after.words[i] = words[words.size - 1 - i].id;
    for (size_t i = 0; i < context; ++i) {
      after.words[words.size + i] = before.words[i];
      after.backoff[words.size + i] = backoffs[i];
    }
    return true;
  }

  // These start to fetch what the queries will most likely read.

  void Prefetch(const lm::ngram::State& before, lm::WordIndex word) const {
    // Words behind the state's length are stale, but fetching for them is cheaper than a branch.
    uint64_t bigram = CombineWordHash(word, before.words[0]);
    filters_[0].Prefetch(bigram);
    if (middle_orders_ == 0) return;
    __builtin_prefetch(middle_[0].Ideal(bigram));
    filters_[1].Prefetch(CombineWordHash(bigram, before.words[1]));
  }

  void Prefetch(const lm::ngram::State& before, View<PhraseWord> words) const {
    Prefetch(before, words[0].id);
    if (middle_orders_ == 0) return;
    filters_[1].Prefetch(CombineWordHash(words[words.size > 1].hash, before.words[0]));
  }

 private:
  static constexpr size_t kContext = KENLM_MAX_ORDER - 1;

  // These count the words of the context that an n-gram was found for, and that the state keeps.
  struct Match {
    size_t matched = 0, kept = 0;
  };

  // Extends the n-gram of `word`, which has `inner` earlier words, by up to `length` words of a
  // context, the latest first. The two arrays of back-offs may be the same.
  Match ReachBack(PhraseWord& word, size_t inner, const lm::WordIndex* context, size_t length,
                  const float* backoffs, float* next_backoffs) const {
    size_t matched = 0, kept = 0;
    while (matched < length && !word.is_longest) {
      const size_t table = inner + matched;
      word.is_longest = true;
      if (!filters_[table].MayHave(CombineWordHash(word.hash, context[matched]))) break;
      if (table == middle_orders_) {
        auto longest = search_.LookupLongest(context[matched], word.hash);
        if (longest.Found()) word.score = longest.Prob(), ++matched;
        break;
      }
      uint64_t unused;
      auto middle =
          search_.LookupMiddle(table, context[matched], word.hash, word.is_longest, unused);
      if (!middle.Found()) break;
      word.score = middle.Prob();
      next_backoffs[matched++] = middle.Backoff();
      kept = lm::ngram::HasExtension(middle.Backoff()) ? matched : kept;
    }
    for (size_t i = matched; i < length; ++i) word.score += backoffs[i];
    return {matched, kept};
  }

  const probing::Search& search_;
  const probing::Middle* middle_;
  const probing::Longest& longest_;
  const NgramFilter* filters_;
  size_t middle_orders_;
};

}  // namespace decoder
