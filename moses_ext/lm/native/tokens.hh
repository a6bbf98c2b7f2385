// Text as word ids: the words of each line, then </s>. The <s> before a line is implied.
#pragma once

#include <string_view>
#include <vector>

#include "moses_base/native/text.hh"
#include "moses_base/native/vocabulary.hh"

namespace lmx {

using base::WordId;

constexpr WordId kUnknown = 0, kBegin = 1, kEnd = 2;
constexpr int kMaxOrder = 6;

inline base::Vocabulary NewVocabulary() {
  base::Vocabulary words;
  for (const char* special : {"<unk>", "<s>", "</s>"}) words.Add(special);
  return words;
}

// A block of text under a vocabulary of its own, so that threads can number blocks without locks.
class NumberedBlock {
 public:
  explicit NumberedBlock(std::string_view block) {
    tokens_.reserve(block.size() / 4);
    base::ForEachLine(block, [&](std::string_view line) {
      base::ForEachWord(line, [&](std::string_view word) { tokens_.push_back(words_.Add(word)); });
      tokens_.push_back(kEnd);
    });
  }

  // The tokens under the ids of `shared`, which learns the new words in order of appearance.
  std::vector<WordId> Renumber(base::Vocabulary& shared) const {
    std::vector<WordId> ids(words_.size()), tokens(tokens_.size());
    for (WordId id = 0; id < ids.size(); ++id) ids[id] = shared.Add(words_[id]);
    for (size_t i = 0; i < tokens.size(); ++i) tokens[i] = ids[tokens_[i]];
    return tokens;
  }

 private:
  base::Vocabulary words_ = NewVocabulary();
  std::vector<WordId> tokens_;
};

}  // namespace lmx
