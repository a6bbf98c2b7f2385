// The words that a sparse feature tells apart.
#pragma once

#include "moses_base/native/vocabulary.hh"
#include "moses_ext/decoder/native/features/built_in.hh"

namespace decoder {

class WordList {
 public:
  // Without a list, every word is told apart.
  explicit WordList(const ListedWords& words) : restricted_(words.has_value()) {
    if (!words) return;
    for (const std::string& word : *words) words_.Add(word);
  }

  bool Has(std::string_view word) const {
    return !restricted_ || words_.Find(word) != base::kNoWord;
  }

  // Returns what the name of a value calls the word.
  std::string_view Label(std::string_view word) const { return Has(word) ? word : "OTHER"; }

 private:
  bool restricted_;
  base::Vocabulary words_;
};

// Returns the parts as one text, which is valid until the thread's next call.
template <class... Parts>
std::string_view JoinName(const Parts&... parts) {
  thread_local std::string name;
  name.clear();
  (name.append(parts), ...);
  return name;
}

}  // namespace decoder
