#include "phrase_tables/native/word_table.hh"

#include <charconv>

#include "moses_base/native/threads.hh"

namespace tables {
namespace {

constexpr int kPlaces = 7;
constexpr double kLeastProbability = 1e-7;  // Moses would print 0, and score a phrase with it.

std::string_view Print(double probability, char (&text)[16]) {
  char* end = std::to_chars(text, text + 16, probability, std::chars_format::fixed, kPlaces).ptr;
  return {text, static_cast<size_t>(end - text)};
}

// Through text, so that halves round as in printf.
WordTable::Probability Rounded(double probability) {
  char text[16];
  std::string_view printed = Print(std::max(probability, kLeastProbability), text);
  uint32_t digits = 0;
  for (char c : printed) digits = c == '.' ? digits : 10 * digits + (c - '0');
  return {digits};
}

// Calls visit(source word, target word) for each link and each unlinked word.
template <class Visit>
void ForEachWordPair(const AlignedCorpus& corpus, WordId source_null, WordId target_null,
                     Visit&& visit) {
  std::vector<char> source_linked, target_linked;
  for (size_t pair = 0; pair < corpus.links.size(); ++pair) {
    base::PollInterrupt();
    Words source = corpus.source[pair], target = corpus.target[pair];
    if (source.size == 0 || target.size == 0) continue;
    source_linked.assign(source.size, false);
    target_linked.assign(target.size, false);
    for (Link link : corpus.links[pair]) {
      source_linked[link.source] = target_linked[link.target] = true;
      visit(source[link.source], target[link.target]);
    }
    for (size_t i = 0; i < source.size; ++i) {
      if (!source_linked[i]) visit(source[i], target_null);
    }
    for (size_t j = 0; j < target.size; ++j) {
      if (!target_linked[j]) visit(source_null, target[j]);
    }
  }
}

}  // namespace

WordTable::WordTable(const AlignedCorpus& corpus)
    : source_null(corpus.source.vocabulary().Find(kNullWord)),
      target_null(corpus.target.vocabulary().Find(kNullWord)),
      source_words_(corpus.source.vocabulary()),
      target_words_(corpus.target.vocabulary()),
      starts_{0} {
  // A counting sort groups the target words by their source word.
  std::vector<size_t> ends(source_words_.size()), target_totals(target_words_.size());
  ForEachWordPair(corpus, source_null, target_null, [&](WordId source, WordId target) {
    ++ends[source];
    ++target_totals[target];
  });
  std::vector<WordId> partners(std::accumulate(ends.begin(), ends.end(), size_t{0}));
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), size_t{0});
  ForEachWordPair(corpus, source_null, target_null,
                  [&](WordId source, WordId target) { partners[ends[source]++] = target; });

  auto begin = partners.begin();
  for (size_t offset : ends) {
    base::PollInterrupt();
    auto end = partners.begin() + offset;
    double source_total = end - begin;
    std::sort(begin, end);
    while (begin != end) {
      auto next = std::upper_bound(begin, end, *begin);
      double count = next - begin;
      entries_.push_back(
          {*begin, Rounded(count / source_total), Rounded(count / target_totals[*begin])});
      begin = next;
    }
    starts_.push_back(entries_.size());
  }
}

const WordTable::Entry& WordTable::Find(WordId source, WordId target) const {
  const Entry* first = &entries_[starts_[source]];
  // A binary search without branches, which would be mispredicted.
  for (size_t size = starts_[source + 1] - starts_[source]; size > 1; size -= size / 2) {
    first += first[size / 2].target <= target ? size / 2 : 0;
  }
  return *first;
}

std::string WordTable::Lines(bool f2e, size_t begin, size_t end) const {
  std::string out;
  char text[16];
  for (size_t word = begin; word < std::min(end, source_words_.size()); ++word) {
    for (size_t index = starts_[word]; index < starts_[word + 1]; ++index) {
      const Entry& entry = entries_[index];
      std::string_view source = source_words_[word], target = target_words_[entry.target];
      out.append(f2e ? target : source).append(" ").append(f2e ? source : target).append(" ");
      out.append(Print(f2e ? entry.target_given_source : entry.source_given_target, text));
      out.push_back('\n');
    }
  }
  return out;
}

}  // namespace tables
