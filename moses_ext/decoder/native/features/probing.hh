// Queries of KenLM's probing models that the compiler can inline, and that can be announced.
//
// Most of a query's time goes into waiting for memory. KenLM has no call that fetches an n-gram
// ahead, so this reaches its hash tables, whose layout is that of the version in cmake/kenlm.cmake.
#pragma once

#include "lm/model.hh"

namespace decoder {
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

}  // namespace probing

// Any other type of model gets KenLM's own query, and fetches nothing ahead.
template <class Lm>
class Query {
 public:
  explicit Query(const Lm& model) : model_(model) {}

  float Score(const lm::ngram::State& before, lm::WordIndex word, lm::ngram::State& after) const {
    return model_.Score(before, word, after);
  }

  void Prefetch(const lm::ngram::State&, lm::WordIndex) const {}

 private:
  const Lm& model_;
};

template <>
class Query<lm::ngram::ProbingModel> {
 public:
  explicit Query(const probing::Model& model)
      : search_(model.*MemberOf(probing::Tag<0>())),
        middle_((search_.*MemberOf(probing::Tag<1>())).data()),
        longest_(search_.*MemberOf(probing::Tag<2>())),
        middle_orders_(model.Order() - 2) {}

  // Returns the base-10 log probability, bit for bit as KenLM's Score does.
  float Score(const lm::ngram::State& before, lm::WordIndex word, lm::ngram::State& after) const {
    uint64_t hash, unused;
    bool is_longest;  // Whether no longer n-gram ends in the one found.
    auto unigram = search_.LookupUnigram(word, hash, is_longest, unused);
    float score = unigram.Prob();
    after.backoff[0] = unigram.Backoff();
    after.words[0] = word;
    size_t kept = lm::ngram::HasExtension(unigram.Backoff()), matched = 0;
    const size_t context = before.length;
    while (matched < context && !is_longest) {
      if (matched == middle_orders_) {
        auto longest = search_.LookupLongest(before.words[matched], hash);
        if (longest.Found()) score = longest.Prob(), ++matched;
        break;
      }
      auto middle = search_.LookupMiddle(matched, before.words[matched], hash, is_longest, unused);
      if (!middle.Found()) break;
      score = middle.Prob();
      after.words[matched + 1] = before.words[matched];
      after.backoff[++matched] = middle.Backoff();
      if (lm::ngram::HasExtension(middle.Backoff())) kept = matched + 1;
    }
    after.length = kept;
    for (; matched < context; ++matched) score += before.backoff[matched];
    return score;
  }

  // Starts to fetch the n-grams that Score may look at.
  void Prefetch(const lm::ngram::State& before, lm::WordIndex word) const {
    uint64_t hash = word;
    for (size_t i = 0; i < before.length; ++i) {
      hash = lm::ngram::detail::CombineWordHash(hash, before.words[i]);
      if (i < middle_orders_) {
        __builtin_prefetch(middle_[i].Ideal(hash));
      } else {
        __builtin_prefetch(longest_.Ideal(hash));
      }
      asm volatile("");  // Otherwise GCC takes the loop to have no effect, and removes it.
    }
  }

 private:
  const probing::Search& search_;
  const probing::Middle* middle_;
  const probing::Longest& longest_;
  size_t middle_orders_;
};

}  // namespace decoder
