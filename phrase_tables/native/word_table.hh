// Word translation probabilities, counted from the links: Moses's lex.f2e and lex.e2f.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "phrase_tables/native/extract.hh"

namespace tables {

// What an unlinked word translates. As in Moses, this word in the text is the same word.
constexpr std::string_view kNullWord = "NULL";

class WordTable {
 public:
  // Rounded to seven places, because Moses scores phrases from its printed tables.
  struct Probability {
    uint32_t ten_millionths;

    operator double() const { return ten_millionths / 1e7; }
  };

  struct Entry {
    WordId target;
    Probability target_given_source, source_given_target;
  };

  // Both vocabularies must hold kNullWord. Pairs with an empty side are left out.
  explicit WordTable(const AlignedCorpus& corpus);

  // The words must be linked somewhere in the corpus.
  const Entry& Find(WordId source, WordId target) const;
  // The lines of lex.f2e ("target source p(target|source)") or else lex.e2f, for a range of
  // source words.
  std::string Lines(bool f2e, size_t begin, size_t end) const;
  size_t bytes() const { return entries_.size() * sizeof(Entry) + starts_.size() * sizeof(size_t); }

  const WordId source_null, target_null;

 private:
  const base::Vocabulary& source_words_;
  const base::Vocabulary& target_words_;
  std::vector<Entry> entries_;  // By source word, from starts_[word], and then by target word.
  std::vector<size_t> starts_;
};

}  // namespace tables
