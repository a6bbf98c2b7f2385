// Word classes that maximise the likelihood of a class bigram model, which is mkcls's criterion.
// The search is the exchange algorithm of Martin, Liermann and Ney (1998).
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "moses_base/native/vocabulary.hh"

namespace tables {

// How often one word follows another. Word 0 stands for the start and the end of a sentence.
struct Bigram {
  base::WordId first, second;
  uint64_t count;
};

// Some words and their classes, which are numbered from 0.
using WordClasses = std::vector<std::pair<std::string, uint32_t>>;

class ClassInducer {
 public:
  ClassInducer() { words_.Add(""); }

  // Counts the bigrams of a block read in "tokens" mode.
  void Add(std::string_view block);
  // Returns the lines "word<TAB>class", sorted by word. They do not depend on `threads`.
  // The search starts with the words of `start` in their classes, and deals the others out.
  std::string Induce(size_t classes, size_t passes, const WordClasses& start, size_t threads);
  size_t word_count() const { return words_.size() - 1; }

 private:
  void CountPending();

  base::Vocabulary words_;
  std::vector<uint64_t> pending_;  // Bigrams not yet counted, with the first word in the high half.
  std::vector<Bigram> bigrams_;    // Sorted, and each only once.
};

}  // namespace tables
