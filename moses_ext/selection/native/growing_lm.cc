#include "moses_ext/selection/native/growing_lm.hh"

#include <algorithm>
#include <utility>

namespace selection {

GrowingLm::GrowingLm(int order, std::vector<WordId> classes, size_t expected_tokens)
    : order_(order), classes_(std::move(classes)), table_(expected_tokens * (order - 1) + 64) {
  Insert(Extend({}, kBegin)[1]);
}

GrowingLm::Keys GrowingLm::Extend(const Keys& before, WordId word) const {
  Keys keys{};
  for (int n = 1; n <= order_; ++n) keys[n] = NgramKey(before[n - 1], word);
  return keys;
}

// keys[0] is for <s>. The table is too large for the cache, so a whole line is fetched at once.
void GrowingLm::PrepareKeys(Line line, std::vector<Keys>& keys) const {
  keys.resize(line.size() + 1);
  keys[0] = Extend({}, kBegin);
  for (size_t i = 0; i < line.size(); ++i) {
    keys[i + 1] = Extend(keys[i], classes_[line[i]]);
    for (int n = 2; n <= order_; ++n) __builtin_prefetch(&table_[Home(keys[i + 1][n])]);
  }
}

size_t GrowingLm::Locate(uint64_t key) const {
  size_t at = Home(key);
  while (table_[at].key != key && table_[at].key != 0) at = at + 1 < table_.size() ? at + 1 : 0;
  return at;
}

GrowingLm::Entry& GrowingLm::Insert(uint64_t key) {
  Entry& entry = table_[Locate(key)];
  used_ += entry.key == 0;
  entry.key = key;
  return entry;
}

void GrowingLm::Reserve(size_t more) {
  if (10 * (used_ + more) < 9 * table_.size()) return;
  BigVector<Entry> old = std::exchange(table_, BigVector<Entry>(2 * (used_ + more)));
  for (const Entry& entry : old) {
    if (entry.key) table_[Locate(entry.key)] = entry;
  }
}

void GrowingLm::Add(const Corpus& text) {
  std::vector<Keys> keys;
  for (size_t line = 0; line < text.lines; ++line) {
    if (line % 256 == 0) base::PollInterrupt();
    Reserve(text[line].size() * order_);
    PrepareKeys(text[line], keys);
    for (size_t i = 1; i < keys.size(); ++i) {
      // The longest n-gram counts each time, a shorter one only when it gains a new extension.
      for (int n = std::min<size_t>(order_, i + 1); n > 0; --n) {
        uint32_t count = ++Insert(keys[i][n]).count;
        Entry& context = n > 1 ? table_[Locate(keys[i - 1][n - 1])] : root_;
        ++context.total;
        counts_[n].Add(count);
        if (count <= 3) ++context.followers[count - 1];
        if (count == 1) continue;
        counts_[n].Add(count - 1, -1);
        if (count <= 3) --context.followers[count - 2];
        break;
      }
    }
  }
  for (int n = 1; n <= order_; ++n) discounts_[n] = lmx::Discounts(counts_[n]);
}

GrowingLm::Path GrowingLm::Start() const {
  return {&root_, &table_[Locate(Extend({}, kBegin)[1])]};
}

// The weight that a context leaves to the order below `order`.
double GrowingLm::Backoff(const Entry& context, int order) const {
  if (!context.total) return 1;
  double spared = 0;
  for (int k = 1; k <= 3; ++k) spared += double{discounts_[order](k)} * context.followers[k - 1];
  return spared / context.total;
}

// Chen and Goodman (1998), section 3.
double GrowingLm::Interpolate(const Entry& context, uint32_t count, int order, double lower) const {
  double kept = static_cast<double>(count) - discounts_[order](count);
  return kept / context.total + Backoff(context, order) * lower;
}

double GrowingLm::Predict(const Path& contexts, const Keys& keys, double uniform,
                          Path& found) const {
  found = {&root_};
  double probability = uniform;
  for (int n = 1; n <= order_ && contexts[n - 1] && contexts[n - 1]->total; ++n) {
    if (found[n - 1]) {
      if (const Entry& entry = table_[Locate(keys[n])]; entry.key) found[n] = &entry;
    }
    probability = Interpolate(*contexts[n - 1], found[n] ? found[n]->count : 0, n, probability);
  }
  return probability;
}

void GrowingLm::ForEachNgram(const Corpus& text, double vocabulary_size,
                             const std::function<void(const Ngram&)>& visit) const {
  visit({1, Start()[1]->key, kBegin, 1, static_cast<float>(Backoff(*Start()[1], 2))});
  std::vector<Keys> keys;
  for (size_t line = 0; line < text.lines; ++line) {
    if (line % 256 == 0) base::PollInterrupt();
    PrepareKeys(text[line], keys);
    Path contexts = Start(), found{&root_};
    for (size_t i = 1; i < keys.size(); ++i, contexts = found) {
      double probability = 1 / vocabulary_size;
      for (int n = 1; n <= static_cast<int>(std::min<size_t>(order_, i + 1)); ++n) {
        found[n] = &table_[Locate(keys[i][n])];
        probability = Interpolate(*contexts[n - 1], found[n]->count, n, probability);
        float backoff = Backoff(*found[n], n + 1);
        visit(
            {n, keys[i][n], classes_[text[line][i - 1]], static_cast<float>(probability), backoff});
      }
    }
  }
}

std::vector<double> GrowingLm::Probabilities(const Corpus& text, double vocabulary_size,
                                             bool closed) const {
  std::vector<double> probabilities;
  std::vector<Keys> keys;
  double uniform = 1 / vocabulary_size;
  for (size_t line = 0; line < text.lines; ++line) {
    if (line % 256 == 0) base::PollInterrupt();
    PrepareKeys(text[line], keys);
    Path contexts = Start(), found;
    for (size_t i = 1; i < keys.size(); ++i) {
      double outside =
          closed ? Predict(contexts, Extend(keys[i - 1], kUnknown), uniform, found) : 0;
      probabilities.push_back(Predict(contexts, keys[i], uniform, found) / (1 - outside));
      contexts = found;
    }
  }
  return probabilities;
}

}  // namespace selection
