#include "phrase_tables/native/trainer.hh"

#include "moses_base/native/errors.hh"
#include "moses_base/native/threads.hh"

namespace tables {
namespace {

// A piece has about 32,000 instances: 31 of a sample that takes one in 1,024.
constexpr size_t kPairStride = 16, kInstanceStride = 64, kSamplesPerPiece = 31;
constexpr size_t kPairsPerTask = 256;

const Sentences& Prepared(Sentences& text) {
  for (size_t line = 0; line < text.size(); ++line) {
    if (text[line].size > kMaxSentenceWords) {
      throw base::InputError("the pair has a side of over 65,535 words; split it", line + 1);
    }
  }
  text.SortVocabulary({kNullWord, kSeparatorWord});
  return text;
}

}  // namespace

Trainer::Trainer(Sentences& source, Sentences& target, const Alignments& links, int max_length,
                 ScoreOptions options)
    : corpus_{Prepared(source), Prepared(target), links},
      max_length_(max_length),
      options_(std::move(options)),
      words_(corpus_),
      separator_(source.vocabulary().Find(kSeparatorWord)) {
  ChooseSplitters();
}

size_t Trainer::fixed_bytes() const {
  constexpr size_t kBytesPerVocabularyWord = 48;
  size_t bytes = words_.bytes() + corpus_.links.link_count() * sizeof(Link) +
                 3 * corpus_.links.size() * sizeof(size_t);
  for (const Sentences* side : {&corpus_.source, &corpus_.target}) {
    bytes += side->word_count() * sizeof(WordId);
    bytes += side->vocabulary().size() * kBytesPerVocabularyWord;
  }
  return bytes;
}

bool Trainer::Precedes(Words one, Words other) const {
  auto [a, b] = std::mismatch(one.begin(), one.end(), other.begin(), other.end());
  return (a == one.end() ? separator_ : *a) < (b == other.end() ? separator_ : *b);
}

void Trainer::ChooseSplitters() {
  std::vector<Words> sample;
  std::vector<Instance> instances;
  size_t seen = 0;
  for (size_t pair = 0; pair < corpus_.links.size(); ++pair) {
    // A hash, because a corpus may repeat with any period.
    if (base::HashCombine(0, pair) % kPairStride != 0) continue;
    base::PollInterrupt();
    instances.clear();
    Extract(corpus_, pair, max_length_, instances);
    for (const Instance& at : instances) {
      if (++seen % kInstanceStride == 0) sample.push_back(corpus_.Source(at));
    }
  }
  std::sort(sample.begin(), sample.end(), [&](Words a, Words b) { return Precedes(a, b); });
  first_piece_.assign(corpus_.source.vocabulary().size() + 1, 0);
  for (size_t index = kSamplesPerPiece; index < sample.size(); index += kSamplesPerPiece) {
    if (!splitters_.empty() && !Precedes(splitters_.back(), sample[index])) continue;
    splitters_.push_back(sample[index]);
    ++first_piece_[sample[index][0] + 1];
  }
  std::partial_sum(first_piece_.begin(), first_piece_.end(), first_piece_.begin());
}

size_t Trainer::PieceOf(Words source) const {
  auto first = splitters_.begin();
  return std::upper_bound(first + first_piece_[source[0]], first + first_piece_[source[0] + 1],
                          source, [&](Words a, Words b) { return Precedes(a, b); }) -
         first;
}

void Trainer::ExtractAndCount(size_t budget_bytes, int spill_file, size_t threads) {
  buckets_ = std::make_unique<Buckets>(2 * pieces(), budget_bytes, spill_file);
  auto extract = [&](size_t begin, size_t end, size_t) {
    std::vector<Instance> instances;
    for (size_t pair = begin; pair < end; ++pair) Extract(corpus_, pair, max_length_, instances);
    std::vector<uint32_t> destinations;
    for (Instance& at : instances) {
      destinations.push_back(pieces() + base::HashBytes(corpus_.Target(at).Bytes()) % pieces());
      at.target_counts = PieceOf(corpus_.Source(at));  // Parked, while the words are in cache.
    }
    buckets_->Add(instances, destinations);
  };
  base::ParallelRanges(corpus_.links.size(), kPairsPerTask, threads, extract);
  base::ParallelFor(pieces(), threads,
                    [&](size_t index, size_t) { CountTargets(pieces() + index); });
}

void Trainer::CountTargets(size_t bucket) {
  std::vector<Instance> instances = buckets_->Take(bucket);
  const bool needs_pairs = options_.smoothing != Smoothing::kNone;
  base::Vocabulary phrases, pairs;
  std::vector<PhraseCounts> targets;
  std::vector<uint32_t> pair_counts, destinations;
  std::string pair_key;
  for (Instance& at : instances) {
    corpus_.PrefetchAfter(instances, at, needs_pairs);
    destinations.push_back(at.target_counts);
    WordId phrase = at.target_counts = phrases.Add(corpus_.Target(at).Bytes());
    targets.resize(phrases.size());
    ++targets[phrase].instances;
    if (!needs_pairs) continue;
    pair_key.assign(Words{&phrase, 1}.Bytes()).append(corpus_.Source(at).Bytes());
    WordId pair = pairs.Add(pair_key);
    pair_counts.resize(pairs.size());
    if (pair_counts[pair]++ == 0) ++targets[phrase].partners;
  }
  std::vector<uint32_t> entries = Record(targets, pair_counts);
  for (Instance& at : instances) at.target_counts = entries[at.target_counts];
  buckets_->Add(instances, destinations);
}

// Adds one bucket's counts to the statistics, and returns the entry of each target phrase.
std::vector<uint32_t> Trainer::Record(const std::vector<PhraseCounts>& targets,
                                      const std::vector<uint32_t>& pair_counts) {
  std::lock_guard lock(statistics_mutex_);
  for (uint32_t count : pair_counts) statistics_.count_of_counts.Add(count);
  std::vector<uint32_t> entries;
  for (const PhraseCounts& counts : targets) {
    entries.push_back(known_counts_.Add(Span<PhraseCounts>{&counts, 1}.Bytes()));
    if (entries.back() == statistics_.targets.size()) statistics_.targets.push_back(counts);
  }
  return entries;
}

ScoredLines Trainer::ScorePiece(size_t piece) {
  return ScoreInstances(corpus_, words_, statistics_, options_, buckets_->Take(piece));
}

}  // namespace tables
