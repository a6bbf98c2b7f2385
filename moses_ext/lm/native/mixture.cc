#include "moses_ext/lm/native/mixture.hh"

#include <algorithm>
#include <utility>

#include "moses_base/native/threads.hh"

namespace lmx {
namespace {

constexpr size_t kGrain = 4096;

// Removes and returns the next field of an ARPA line, or nothing at its end.
std::string_view TakeField(std::string_view& line) {
  auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  const char* begin = std::find_if_not(line.begin(), line.end(), is_space);
  const char* end = std::find_if(begin, line.end(), is_space);
  line.remove_prefix(end - line.begin());
  return {begin, static_cast<size_t>(end - begin)};
}

uint64_t HashOf(const WordId* words, int order) {
  uint64_t hash = 0;
  for (int i = 0; i < order; ++i) hash = base::HashCombine(hash, words[i]);
  return hash;
}

}  // namespace

Mixture::Mixture(std::vector<const Model*> models) : models_(std::move(models)) {
  int order = 0;
  for (const Model* model : models_) {
    order = std::max(order, model->order());
    for (WordId id = 0; id < model->words().size(); ++id) words_.Add(model->words()[id]);
  }
  for (const Model* model : models_) {
    std::vector<lm::WordIndex>& indices = indices_.emplace_back();
    for (WordId id = 0; id < words_.size(); ++id) indices.push_back(model->Index(words_[id]));
    double missing = std::count(indices.begin() + 1, indices.end(), 0);
    shares_.push_back(missing ? std::min(1.0, model->SpareWords() / missing) : 1);
  }
  entries_.resize(order + 1);
  slots_.resize(order + 1);
  for (WordId id = 0; id < words_.size(); ++id) entries_[1].push_back({{id}});
}

void Mixture::AddNgrams(std::string_view block) {
  base::ForEachLine(block, [&](std::string_view line) {
    std::string_view first = TakeField(line);
    if (first.empty()) return;
    if (first[0] == '\\') {
      section_ = first.substr(std::min<size_t>(2, first.size())) == "-grams:" ? first[1] - '0' : 0;
    } else if (section_ > 1) {
      Entry& entry = entries_.at(section_).emplace_back();
      for (int i = 0; i < section_; ++i) {
        WordId id = words_.Find(TakeField(line));
        entry.words[i] = id == base::kNoWord ? kUnknown : id;  // KenLM also reads <UNK>.
      }
    }
  });
}

double Mixture::Mix(const Entry& entry, int order, const std::vector<double>& weights) const {
  WordId word = entry.words[order - 1];
  if (word == kBegin) return order == 1;
  double sum = 0;
  for (size_t m = 0; m < models_.size(); ++m) {
    const std::vector<lm::WordIndex>& indices = indices_[m];
    lm::WordIndex context[kMaxOrder];
    for (int back = 1; back < order; ++back) {
      context[back - 1] = indices[entry.words[order - 1 - back]];
    }
    double share = indices[word] || word == kUnknown ? 1 : shares_[m];
    sum += weights[m] * share * models_[m]->Probability(context, order - 1, indices[word]);
  }
  return sum;
}

const Mixture::Entry* Mixture::Find(const WordId* words, int order) const {
  if (order == 1) return &entries_[1][words[0]];
  const std::vector<const Entry*>& slots = slots_[order];
  size_t at = HashOf(words, order) % slots.size();
  while (slots[at] && !std::equal(words, words + order, slots[at]->words.begin())) {
    if (++at == slots.size()) at = 0;
  }
  return slots[at];
}

// Lets Find find the n-grams of an order.
void Mixture::Index(int order) {
  std::vector<const Entry*>& slots = slots_[order];
  slots.resize(2 * entries_[order].size() + 1);
  for (const Entry& entry : entries_[order]) {
    size_t at = HashOf(entry.words.data(), order) % slots.size();
    while (slots[at]) {
      if (++at == slots.size()) at = 0;
    }
    slots[at] = &entry;
  }
}

// The probability of the last word, as the backoff model gives it.
double Mixture::BackedOff(const WordId* words, int order) const {
  if (const Entry* entry = Find(words, order)) return entry->probability;
  const Entry* context = Find(words, order - 1);
  return (context ? context->backoff : 1) * BackedOff(words + 1, order - 1);
}

// Sets the backoffs of the contexts of the n-grams of `order`.
void Mixture::FitBackoffs(int order, size_t threads) {
  constexpr double kLeast = 1e-9;  // Rounding can leave less than nothing.
  std::vector<Entry>&contexts = entries_[order - 1], &ngrams = entries_[order];
  base::ParallelRanges(contexts.size(), kGrain, threads, [&](size_t from, size_t to, size_t) {
    auto ngram = std::lower_bound(ngrams.begin(), ngrams.end(), contexts[from]);
    for (size_t i = from; i < to; ++i) {
      Entry& context = contexts[i];
      auto extends = [&] {
        return std::equal(&context.words[0], &context.words[order - 1], ngram->words.begin());
      };
      while (ngram != ngrams.end() && *ngram < context) ++ngram;
      double left = 1, left_below = 1;
      for (; ngram != ngrams.end() && extends(); ++ngram) {
        if (ngram->words[order - 1] == kBegin) continue;
        left -= ngram->probability;
        left_below -= BackedOff(&ngram->words[1], order - 1);
      }
      context.backoff = std::max(left, kLeast) / std::max(left_below, kLeast);
    }
  });
}

void Mixture::Estimate(const std::vector<double>& weights, size_t threads) {
  base::ParallelFor(entries_.size(), threads, [&](size_t order, size_t) {
    std::vector<Entry>& list = entries_[order];
    size_t compared = 0;
    std::sort(list.begin(), list.end(), [&](const Entry& a, const Entry& b) {
      if (++compared % (1 << 20) == 0) base::PollInterrupt();
      return a < b;
    });
    auto same = [](const Entry& a, const Entry& b) { return a.words == b.words; };
    list.erase(std::unique(list.begin(), list.end(), same), list.end());
  });
  for (size_t order = 1; order < entries_.size(); ++order) {
    std::vector<Entry>& list = entries_[order];
    base::ParallelRanges(list.size(), kGrain, threads, [&](size_t from, size_t to, size_t) {
      for (size_t i = from; i < to; ++i) list[i].probability = Mix(list[i], order, weights);
    });
    if (order > 2) Index(order - 1);
    if (order > 1) FitBackoffs(order, threads);
  }
}

std::vector<size_t> Mixture::sizes() const {
  std::vector<size_t> sizes;
  for (size_t order = 1; order < entries_.size(); ++order) sizes.push_back(entries_[order].size());
  return sizes;
}

ArpaText Mixture::Format(int order, size_t from, size_t to) const {
  ArpaText text(words_);
  const std::vector<Entry>& list = entries_.at(order);
  bool highest = &list == &entries_.back();
  for (size_t i = from; i < std::min(to, list.size()); ++i) {
    text.Add(list[i].words.data(), order, list[i].probability,
             highest ? nullptr : &list[i].backoff);
  }
  return text;
}

}  // namespace lmx
