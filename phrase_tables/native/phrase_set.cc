#include "phrase_tables/native/phrase_set.hh"

#include <algorithm>
#include <functional>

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

std::vector<uint32_t> PhraseFinder::Contexts(std::string_view block) const {
  std::vector<uint32_t> found;
  base::ForEachLine(block, [&](std::string_view line) {
    std::vector<std::string_view> words = base::SplitWords(line);
    auto hash = [&](size_t at) -> uint32_t {
      return base::HashBytes(at < words.size() ? words[at] : "");
    };
    for (size_t first = 0; first < words.size(); ++first) {
      for (size_t last = first; last < words.size(); ++last) {
        base::WordId id = known_.Find(Join(words, first, last));
        if (id == base::kNoWord) break;
        if (id < count_) found.insert(found.end(), {id, hash(first - 1), hash(last + 1)});
      }
    }
  });
  return found;
}

PhraseCounter::PhraseCounter(const std::vector<std::string>& words, size_t max_length,
                             size_t capacity)
    : max_length_(max_length), capacity_(capacity) {
  for (const std::string& word : words) words_.Add(word);
}

void PhraseCounter::Add(std::string_view block) {
  ForEachPhrase(block, [&](std::string_view phrase, size_t length) {
    if (words_.Find(phrase.substr(phrase.rfind(' ') + 1)) == base::kNoWord) return false;
    base::WordId id = phrases_.Add(phrase);
    counts_.resize(phrases_.size());
    // What starts with a new phrase is rare, and would soon be forgotten.
    return (++counts_[id] > 1 || exact_) && length < max_length_;
  });
  if (phrases_.size() > capacity_) Forget();
}

void PhraseCounter::Forget() {
  std::vector<uint64_t> counts = counts_;
  std::nth_element(counts.begin(), counts.begin() + capacity_ / 2, counts.end(), std::greater<>());
  uint64_t too_rare = counts[capacity_ / 2];
  counts.clear();
  base::Vocabulary kept;
  for (size_t id = 0; id < phrases_.size(); ++id) {
    if (counts_[id] <= too_rare) continue;
    kept.Add(phrases_[id]);
    counts.push_back(counts_[id]);
  }
  phrases_ = std::move(kept);
  counts_ = std::move(counts);
  exact_ = false;
}

std::vector<std::pair<std::string, uint64_t>> PhraseCounter::Top(bool words, size_t limit,
                                                                 uint64_t min_count) const {
  std::vector<base::WordId> ids;
  for (size_t id = 0; id < counts_.size(); ++id) {
    if (counts_[id] >= min_count && (CountWords(phrases_[id]) == 1) == words) ids.push_back(id);
  }
  limit = std::min(limit, ids.size());
  std::partial_sort(
      ids.begin(), ids.begin() + limit, ids.end(), [&](base::WordId a, base::WordId b) {
        return counts_[a] != counts_[b] ? counts_[a] > counts_[b] : phrases_[a] < phrases_[b];
      });
  std::vector<std::pair<std::string, uint64_t>> top;
  for (size_t rank = 0; rank < limit; ++rank)
    top.emplace_back(phrases_[ids[rank]], counts_[ids[rank]]);
  return top;
}

}  // namespace tables
