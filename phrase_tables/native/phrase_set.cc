#include "phrase_tables/native/phrase_set.hh"

#include "phrase_tables/native/entry.hh"

namespace tables {
namespace {

constexpr size_t kLongestStored = 10;

// The text from words[first] to words[last], which lie in one line.
std::string_view Join(const std::vector<std::string_view>& words, size_t first, size_t last) {
  return {words[first].data(), static_cast<size_t>(words[last].end() - words[first].begin())};
}

// Calls extend(phrase, length) for the phrases from each word on, until it returns false.
template <class Extend>
void ForEachPhrase(std::string_view block, Extend&& extend) {
  base::ForEachLine(block, [&](std::string_view line) {
    std::vector<std::string_view> words = base::SplitWords(line);
    for (size_t first = 0; first < words.size(); ++first) {
      for (size_t last = first; last < words.size(); ++last) {
        if (!extend(Join(words, first, last), last - first + 1)) break;
      }
    }
  });
}

}  // namespace

void TextPhrases::Add(std::string_view block) {
  ForEachPhrase(block, [&](std::string_view phrase, size_t length) {
    phrases_.Add(phrase);
    return length < kLongestStored;
  });
}

bool TextPhrases::Holds(std::string_view phrase) const {
  if (phrases_.Find(phrase) != base::kNoWord) return true;
  if (CountWords(phrase) <= kLongestStored) return false;
  std::vector<std::string_view> words = base::SplitWords(phrase);
  for (size_t first = 0; first + kLongestStored <= words.size(); ++first) {
    if (phrases_.Find(Join(words, first, first + kLongestStored - 1)) == base::kNoWord)
      return false;
  }
  return true;
}

std::string TextPhrases::Filter(std::string_view block, size_t first_line) const {
  std::string out;
  ForEachEntry(block, first_line, [&](std::string_view line, size_t number) {
    if (Holds(SourceOf(line, number))) out.append(line).push_back('\n');
  });
  return out;
}

PhraseFinder::PhraseFinder(const std::vector<std::string>& phrases) : count_(phrases.size()) {
  for (const std::string& phrase : phrases) known_.Add(phrase);
  for (std::string_view phrase : phrases) {
    for (size_t end = 0; (end = phrase.find(' ', end + 1)) != std::string_view::npos;) {
      known_.Add(phrase.substr(0, end));
    }
  }
}

std::vector<uint32_t> PhraseFinder::Find(std::string_view block) const {
  std::vector<bool> seen(count_);
  std::vector<uint32_t> found;
  ForEachPhrase(block, [&](std::string_view phrase, size_t) {
    base::WordId id = known_.Find(phrase);
    if (id < count_ && !seen[id]) {
      seen[id] = true;
      found.push_back(id);
    }
    return id != base::kNoWord;
  });
  return found;
}

}  // namespace tables
