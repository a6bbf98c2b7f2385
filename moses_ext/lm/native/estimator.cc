#include "moses_ext/lm/native/estimator.hh"

#include <algorithm>
#include <set>
#include <utility>

namespace lmx {
namespace {

struct Context {
  double total = 0, backoff = 0;

  // Heafield et al. (2013), section 3.3. A pruned n-gram gives up its whole count.
  Context(const std::vector<Follower>& followers, const Discounts& discount, uint64_t prune_limit) {
    for (const Follower& follower : followers) {
      total += follower.count;
      const bool pruned = follower.occurrences <= prune_limit;
      backoff += pruned ? follower.count : discount(follower.count);
    }
    backoff /= total;
  }
};

}  // namespace

Estimator::Estimator(const base::Vocabulary& words, const int64_t* frequencies, int order,
                     const std::vector<uint64_t>& prune)
    : words_(words), order_(order), unigram_counts_(words.size()) {
  if (order == 1) unigram_counts_.assign(frequencies, frequencies + words.size());
  for (int n = 1; n < order; ++n) cursors_[n].resize(words.size());
  for (size_t n = 1; n < prune_limits_.size() && !prune.empty(); ++n) {
    prune_limits_[n] = prune[std::min(n, prune.size()) - 1];
  }
}

std::unique_ptr<Estimator::Scratch> Estimator::Borrow() {
  std::lock_guard lock(mutex_);
  if (idle_.empty()) return std::make_unique<Scratch>(Scratch{ContextWalk(words_.size()), {}});
  std::unique_ptr<Scratch> scratch = std::move(idle_.back());
  idle_.pop_back();
  return scratch;
}

void Estimator::Return(std::unique_ptr<Scratch> scratch) {
  std::lock_guard lock(mutex_);
  idle_.push_back(std::move(scratch));
}

void Estimator::Count(const Rows& rows) {
  ByOrder<CountsOfCounts> counts;
  ByOrder<int64_t> pruned{};
  std::vector<WordId> bigram_ends;
  std::unique_ptr<Scratch> scratch = Borrow();
  scratch->walk.Run(rows, order_ - 1, [&](int length, size_t row, const auto& followers) {
    ++cursors_[length][rows[row][0]];  // No other chunk has this pivot.
    for (const Follower& follower : followers) {
      counts[length + 1].Add(follower.count);
      pruned[length + 1] += follower.occurrences <= prune_limits_[length + 1];
      if (length == 1) bigram_ends.push_back(follower.word);
    }
  });
  Return(std::move(scratch));

  std::lock_guard lock(mutex_);
  for (int n = 2; n <= order_; ++n) {
    for (size_t k = 0; k < counts[n].n.size(); ++k) counts_[n].n[k] += counts[n].n[k];
    pruned_[n] += pruned[n];
  }
  for (WordId word : bigram_ends) ++unigram_counts_[word];
  for (size_t row = 0; row < rows.size; ++row) {
    if (rows.Word(row) + 1 < words_.size()) continue;
    std::copy(rows[row], rows[row + 1], last_word_rows_.emplace_back().begin());
  }
}

// For its discounts, lmplz takes the plain count of the last n-gram of each lower order in place
// of the adjusted one. On small texts that shows in every probability.
void Estimator::CountLastNgramsAsLmplz() {
  if (last_word_rows_.empty()) return;
  auto last = *std::max_element(last_word_rows_.begin(), last_word_rows_.end());
  for (int length = 0; length + 1 < order_; ++length) {
    if (length > 0 && last[length - 1] == kBegin) break;
    std::set<WordId> extensions;
    uint64_t plain = 0;
    for (const auto& row : last_word_rows_) {
      if (!std::equal(row.begin(), row.begin() + length, last.begin())) continue;
      extensions.insert(row[length]);
      plain += row[order_];
    }
    counts_[length + 1].Add(extensions.size(), -1);
    counts_[length + 1].Add(plain);
  }
}

void Estimator::Discount(uint64_t vocab_pad) {
  for (uint64_t count : unigram_counts_) counts_[1].Add(count);
  CountLastNgramsAsLmplz();
  for (int n = 1; n <= order_; ++n) discounts_[n] = Discounts(counts_[n]);

  double total = 0, spared = 0;
  for (uint64_t count : unigram_counts_) total += count, spared += discounts_[1](count);
  double uniform = spared / std::max<uint64_t>(vocab_pad, words_.size() - 1);  // Without <s>.
  for (uint64_t count : unigram_counts_) {
    unigrams_.push_back((static_cast<double>(count) - discounts_[1](count) + uniform) / total);
  }
  unigrams_[kBegin] = 1;

  for (int n = 1; n < order_; ++n) {
    uint64_t start = 0;
    for (uint64_t& cursor : cursors_[n]) start += std::exchange(cursor, start);
    backoffs_[n].resize(start);
  }
}

void Estimator::StoreBackoffs(const Rows& rows) {
  ByOrder<float*> next{};
  for (int n = 1; n < order_; ++n) next[n] = backoffs_[n].data() + cursors_[n][rows[0][0]];
  std::unique_ptr<Scratch> scratch = Borrow();
  scratch->walk.Run(rows, order_ - 1, [&](int length, size_t, const auto& followers) {
    *next[length]++ = Context(followers, discounts_[length + 1], prune_limits_[length + 1]).backoff;
  });
  Return(std::move(scratch));
}

Entries Estimator::Probabilities(const Rows& rows, int order) {
  Entries entries{order, {}};
  std::unique_ptr<Scratch> scratch = Borrow();
  auto& known = scratch->probabilities;
  for (int n = 2; n < order; ++n) known[n].resize(words_.size());
  scratch->walk.Run(rows, order - 1, [&](int length, size_t row, const auto& followers) {
    const Discounts& discount = discounts_[length + 1];
    const std::vector<float>& lower = length == 1 ? unigrams_ : known[length];
    Context context(followers, discount, prune_limits_[length + 1]);
    for (auto [word, count, occurrences] : followers) {
      // Heafield et al. (2013), equation 2.
      float probability = (static_cast<double>(count) - discount(count)) / context.total +
                          context.backoff * lower[word];
      if (length + 1 < order) {
        known[length + 1][word] = probability;
      } else {
        if (occurrences <= prune_limits_[order]) probability = Entries::kPruned;
        entries.list.push_back({static_cast<uint32_t>(row), word, probability, 1});
      }
    }
  });
  Return(std::move(scratch));
  return entries;
}

void Estimator::AttachBackoffs(Entries& entries) {
  if (entries.order == order_) return;
  for (Entries::Entry& entry : entries.list) {
    if (entry.word == kEnd) continue;
    entry.backoff = backoffs_[entries.order][cursors_[entries.order][entry.word]++];
  }
}

ArpaText Estimator::Format(const Rows& rows, const Entries& entries, size_t from, size_t to) const {
  ArpaText text(words_);
  int n = entries.order;
  WordId ngram[kMaxOrder];
  for (size_t i = from; i < std::min(to, entries.list.size()); ++i) {
    const Entries::Entry& entry = entries.list[i];
    if (entry.probability == Entries::kPruned) continue;
    std::reverse_copy(rows[entry.row], rows[entry.row] + n - 1, ngram);
    ngram[n - 1] = entry.word;
    text.Add(ngram, n, entry.probability, n < order_ ? &entry.backoff : nullptr);
  }
  return text;
}

ArpaText Estimator::FormatUnigrams(WordId from, WordId to) const {
  ArpaText text(words_);
  for (WordId word = from; word < std::min<size_t>(to, words_.size()); ++word) {
    bool is_context = order_ > 1 && word != kUnknown && word != kEnd;
    float backoff = is_context ? backoffs_[1][cursors_[1][word]] : 1;
    text.Add(&word, 1, unigrams_[word], order_ > 1 ? &backoff : nullptr);
  }
  return text;
}

}  // namespace lmx
