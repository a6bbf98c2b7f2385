#include "phrase_tables/native/word_classes.hh"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "moses_base/native/arithmetic.hh"
#include "moses_base/native/numbers.hh"
#include "moses_base/native/text.hh"
#include "moses_base/native/threads.hh"

namespace tables {
namespace {

using base::WordId;
using ClassId = uint32_t;

constexpr WordId kBoundary = 0;
constexpr size_t kMostPending = size_t{1} << 24;
constexpr ClassId kFirstClassNumber = 2;  // mkcls keeps 0 and 1 for itself.
// A move must raise the log-likelihood by more than rounding can.
constexpr double kLeastGain = 1e-6;
// The search ends when a pass moves fewer than this share of the running words.
constexpr double kSettledShare = 0.001;
// The moves of one batch are proposed side by side. Frequent words affect each other most, so
// batches start small and grow with the rank of their words.
constexpr size_t kSmallestBatch = 8, kLargestBatch = 4096, kRankPerBatchWord = 8;
constexpr size_t kWordsPerTask = 16;

// Gives n log n, from a table for the small counts that make up most of the work.
class CountEntropy {
 public:
  CountEntropy() {
    for (size_t n = 1; n < table_.size(); ++n) table_[n] = n * base::Log(n);
  }
  double operator()(uint64_t n) const { return n < table_.size() ? table_[n] : n * base::Log(n); }
  double Growth(uint64_t n, uint64_t added) const { return (*this)(n + added) - (*this)(n); }

 private:
  std::vector<double> table_ = std::vector<double>(size_t{1} << 18);
};

// How often each class stands on one side of a word. Only the `seen` classes have a count.
struct ClassCounts {
  std::vector<uint64_t> counts;
  std::vector<ClassId> seen;

  void Reset(size_t classes) {
    counts.resize(classes);
    for (ClassId id : seen) counts[id] = 0;
    seen.clear();
  }
  void Add(ClassId id, uint64_t count) {
    if (counts[id] == 0) seen.push_back(id);
    counts[id] += count;
  }
};

// This is a matrix of the counts of class bigrams. Most words have most of their neighbours once,
// so it also keeps how much each count's n log n grows by one more.
struct BigramCounts {
  explicit BigramCounts(size_t cells) : counts(cells), growths(cells) {}

  std::vector<uint64_t> counts;
  std::vector<double> growths;
};

// The neighbours of one word, and scratch space for judging its moves.
struct Context {
  WordId word;
  ClassCounts before, after;
  uint64_t repeats;  // How often the word follows itself, which `before` and `after` leave out.
  std::vector<double> gains;
};

// The bigrams of each word on one side, as a sparse matrix.
class Neighbours {
 public:
  struct Neighbour {
    WordId word;
    uint64_t count;
  };

  Neighbours(const std::vector<Bigram>& bigrams, size_t words, WordId Bigram::* own,
             WordId Bigram::* other)
      : starts_(words + 1), neighbours_(bigrams.size()) {
    for (const Bigram& bigram : bigrams) ++starts_[bigram.*own + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<size_t> next = starts_;
    for (const Bigram& bigram : bigrams) {
      neighbours_[next[bigram.*own]++] = {bigram.*other, bigram.count};
    }
  }

  template <class Visit>
  void ForEach(WordId word, Visit&& visit) const {
    for (size_t at = starts_[word]; at < starts_[word + 1]; ++at) visit(neighbours_[at]);
  }

 private:
  std::vector<size_t> starts_;
  std::vector<Neighbour> neighbours_;
};

// Up to a constant, the log-likelihood is the sum of n log n over the counts of class bigrams,
// less twice that sum over the counts of classes.
class Exchange {
 public:
  Exchange(const std::vector<Bigram>& bigrams, const base::Vocabulary& words, size_t classes,
           const WordClasses& start)
      : classes_(classes),
        width_(classes + 1),
        before_(bigrams, words.size(), &Bigram::second, &Bigram::first),
        after_(bigrams, words.size(), &Bigram::first, &Bigram::second),
        word_counts_(words.size()),
        class_of_(words.size()),
        ranked_(words.size() - 1),
        class_counts_(width_),
        by_first_(width_ * width_),
        by_second_(width_ * width_) {
    for (const Bigram& bigram : bigrams) word_counts_[bigram.first] += bigram.count;
    std::iota(ranked_.begin(), ranked_.end(), kBoundary + 1);
    std::sort(ranked_.begin(), ranked_.end(), [&](WordId a, WordId b) {
      if (word_counts_[a] != word_counts_[b]) return word_counts_[a] > word_counts_[b];
      return words[a] < words[b];
    });
    class_of_[kBoundary] = classes;  // No word can join this class.
    for (size_t rank = 0; rank < ranked_.size(); ++rank) class_of_[ranked_[rank]] = rank % classes;
    for (const auto& [text, id] : start) {
      WordId word = words.Find(text);
      if (word != kBoundary && word < words.size() && id < classes) class_of_[word] = id;
    }
    for (const Bigram& bigram : bigrams) {
      class_counts_[class_of_[bigram.first]] += bigram.count;
      AddBigrams(class_of_[bigram.first], class_of_[bigram.second], bigram.count);
    }
  }

  // Offers each word its best class, and returns the share of running words that moved.
  double Pass(size_t threads) {
    std::vector<Context> contexts(threads);
    std::vector<ClassId> proposals;
    uint64_t moved = 0, total = 0;
    for (size_t first = 0; first < ranked_.size(); first += proposals.size()) {
      size_t batch = std::clamp(first / kRankPerBatchWord, kSmallestBatch, kLargestBatch);
      proposals.resize(std::min(batch, ranked_.size() - first));
      auto propose = [&](size_t begin, size_t end, size_t worker) {
        for (size_t i = begin; i < end; ++i) {
          proposals[i] = BestClass(Gather(ranked_[first + i], contexts[worker]));
        }
      };
      base::ParallelRanges(proposals.size(), kWordsPerTask, threads, propose);
      for (size_t i = 0; i < proposals.size(); ++i) {
        WordId word = ranked_[first + i];
        total += word_counts_[word];
        if (MoveIfBetter(word, proposals[i], contexts[0])) moved += word_counts_[word];
      }
    }
    return static_cast<double>(moved) / total;
  }

  ClassId class_of(WordId word) const { return class_of_[word]; }

 private:
  // Unsigned sums wrap around, so the negation of a count takes it away.
  void AddBigrams(ClassId first, ClassId second, uint64_t count) {
    const size_t cell = first * width_ + second, transposed = second * width_ + first;
    const uint64_t sum = by_first_.counts[cell] + count;
    by_first_.counts[cell] = by_second_.counts[transposed] = sum;
    by_first_.growths[cell] = by_second_.growths[transposed] = entropy_.Growth(sum, 1);
  }

  Context& Gather(WordId word, Context& context) const {
    context.word = word;
    context.repeats = 0;
    context.before.Reset(width_);
    context.after.Reset(width_);
    before_.ForEach(word, [&](Neighbours::Neighbour other) {
      if (other.word != word) context.before.Add(class_of_[other.word], other.count);
      if (other.word == word) context.repeats = other.count;
    });
    after_.ForEach(word, [&](Neighbours::Neighbour other) {
      if (other.word != word) context.after.Add(class_of_[other.word], other.count);
    });
    return context;
  }

  // The count of a class bigram as it would be without the word.
  uint64_t CountWithout(const Context& context, ClassId first, ClassId second) const {
    ClassId own = class_of_[context.word];
    uint64_t count = by_first_.counts[first * width_ + second];
    if (first == own) count -= context.after.counts[second];
    if (second == own) count -= context.before.counts[first];
    return first == own && second == own ? count - context.repeats : count;
  }

  // What the log-likelihood gains when the word, taken out of its class, is put into `target`.
  double Gain(const Context& context, ClassId target) const {
    const ClassCounts &before = context.before, &after = context.after;
    uint64_t count = word_counts_[context.word];
    uint64_t others = class_counts_[target] - (target == class_of_[context.word] ? count : 0);
    uint64_t within = before.counts[target] + after.counts[target] + context.repeats;
    double gain = entropy_.Growth(CountWithout(context, target, target), within) -
                  2 * entropy_.Growth(others, count);
    for (ClassId id : before.seen) {
      if (id == target) continue;
      gain += entropy_.Growth(CountWithout(context, id, target), before.counts[id]);
    }
    for (ClassId id : after.seen) {
      if (id == target) continue;
      gain += entropy_.Growth(CountWithout(context, target, id), after.counts[id]);
    }
    return gain;
  }

  // Adds one side's terms of Gain for all classes at once, walking along the rows of `matrix`.
  void AddGains(const ClassCounts& side, const BigramCounts& matrix,
                std::vector<double>& gains) const {
    for (ClassId id : side.seen) {
      const uint64_t* row = &matrix.counts[id * width_];
      const double* growths = &matrix.growths[id * width_];
      if (side.counts[id] == 1) {
        for (size_t k = 0; k < classes_; ++k) gains[k] += growths[k];
      } else {
        for (size_t k = 0; k < classes_; ++k) gains[k] += entropy_.Growth(row[k], side.counts[id]);
      }
    }
  }

  ClassId BestClass(Context& context) const {
    std::vector<double>& gains = context.gains;
    gains.resize(classes_);
    for (size_t k = 0; k < classes_; ++k) {
      gains[k] = entropy_.Growth(by_first_.counts[k * width_ + k], context.repeats) -
                 2 * entropy_.Growth(class_counts_[k], word_counts_[context.word]);
    }
    AddGains(context.before, by_first_, gains);
    AddGains(context.after, by_second_, gains);
    // Those sums hold except for the word's own class and the classes of its neighbours.
    for (ClassId k = 0; k < classes_; ++k) {
      bool is_neighbour = context.before.counts[k] > 0 || context.after.counts[k] > 0;
      if (is_neighbour || k == class_of_[context.word]) gains[k] = Gain(context, k);
    }
    return std::max_element(gains.begin(), gains.end()) - gains.begin();
  }

  // Earlier moves of the batch may have spoilt a proposal, so it is judged once more.
  bool MoveIfBetter(WordId word, ClassId target, Context& context) {
    ClassId own = class_of_[word];
    if (target == own) return false;
    Gather(word, context);
    if (Gain(context, target) < Gain(context, own) + kLeastGain) return false;
    Shift(context, own, -uint64_t{1});
    Shift(context, target, 1);
    class_of_[word] = target;
    return true;
  }

  // Adds the word's counts to a class, times `sign`.
  void Shift(const Context& context, ClassId id, uint64_t sign) {
    const ClassCounts &before = context.before, &after = context.after;
    for (ClassId other : before.seen) AddBigrams(other, id, sign * before.counts[other]);
    for (ClassId other : after.seen) AddBigrams(id, other, sign * after.counts[other]);
    AddBigrams(id, id, sign * context.repeats);
    class_counts_[id] += sign * word_counts_[context.word];
  }

  size_t classes_, width_;
  CountEntropy entropy_;
  Neighbours before_, after_;
  std::vector<uint64_t> word_counts_;
  std::vector<ClassId> class_of_;
  std::vector<WordId> ranked_;  // The words, the most frequent first.
  std::vector<uint64_t> class_counts_;
  BigramCounts by_first_, by_second_;  // One is the other's transpose.
};

}  // namespace

void ClassInducer::Add(std::string_view block) {
  base::ForEachLine(block, [&](std::string_view line) {
    if (line.empty()) return;
    uint64_t previous = kBoundary;
    base::ForEachWord(line, [&](std::string_view text) {
      WordId word = words_.Add(text);
      pending_.push_back(previous << 32 | word);
      previous = word;
    });
    pending_.push_back(previous << 32 | kBoundary);
  });
  if (pending_.size() >= kMostPending) CountPending();
}

void ClassInducer::CountPending() {
  std::sort(pending_.begin(), pending_.end());
  auto key = [](const Bigram& bigram) { return uint64_t{bigram.first} << 32 | bigram.second; };
  std::vector<Bigram> merged;
  auto old = bigrams_.begin();
  for (uint64_t added : pending_) {
    while (old != bigrams_.end() && key(*old) <= added) merged.push_back(*old++);
    if (merged.empty() || key(merged.back()) != added) {
      merged.push_back({static_cast<WordId>(added >> 32), static_cast<WordId>(added), 0});
    }
    ++merged.back().count;
  }
  merged.insert(merged.end(), old, bigrams_.end());
  bigrams_.swap(merged);
  pending_.clear();
}

std::string ClassInducer::Induce(size_t classes, size_t passes, const WordClasses& start,
                                 size_t threads) {
  CountPending();
  Exchange exchange(bigrams_, words_, classes, start);
  for (size_t pass = 0; pass < passes && exchange.Pass(threads) >= kSettledShare;) ++pass;
  std::vector<WordId> sorted(word_count());
  std::iota(sorted.begin(), sorted.end(), kBoundary + 1);
  std::sort(sorted.begin(), sorted.end(),
            [&](WordId a, WordId b) { return words_[a] < words_[b]; });
  std::string lines;
  for (WordId word : sorted) {
    lines.append(words_[word]).push_back('\t');
    base::AppendInteger(lines, exchange.class_of(word) + kFirstClassNumber);
    lines.push_back('\n');
  }
  return lines;
}

}  // namespace tables
