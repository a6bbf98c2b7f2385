#include "phrase_tables/native/scorer.hh"

#include <array>
#include <limits>
#include <map>

#include "moses_base/native/numbers.hh"
#include "phrase_tables/native/score_printer.hh"

namespace tables {
namespace {

constexpr double kReorderingSmoothing = 0.5;  // train-model.perl's default.
constexpr size_t kTypicalLineBytes = 140;

// An instance with a copy of its words, "source ||| target |||", so that sorting stays in cache.
struct Keyed {
  const WordId* key;
  const Instance* instance;

  Words source() const { return {key, instance->source_length}; }
  Words target() const { return {key + instance->source_length + 1, instance->target_length}; }
};

std::vector<Keyed> SortInstances(const AlignedCorpus& corpus,
                                 const std::vector<Instance>& instances,
                                 std::vector<WordId>& keys) {
  WordId source_end = corpus.source.vocabulary().Find(kSeparatorWord);
  WordId target_end = corpus.target.vocabulary().Find(kSeparatorWord);
  size_t size = 0;
  for (const Instance& at : instances) size += at.source_length + at.target_length + 2;
  keys.resize(size);
  std::vector<Keyed> sorted;
  sorted.reserve(instances.size());
  WordId* next = keys.data();
  for (const Instance& at : instances) {
    corpus.PrefetchAfter(instances, at, true);
    sorted.push_back({next, &at});
    for (WordId word : corpus.Source(at)) *next++ = word;
    *next++ = source_end;
    for (WordId word : corpus.Target(at)) *next++ = word;
    *next++ = target_end;
  }
  std::sort(sorted.begin(), sorted.end(), [&](const Keyed& one, const Keyed& other) {
    const WordId *a = one.key, *b = other.key;
    while (*a == *b && *a != source_end) ++a, ++b;
    if (*a != *b) return *a < *b;
    for (++a, ++b; *a == *b && *a != target_end;) ++a, ++b;
    return *a < *b;
  });
  return sorted;
}

using Links = std::vector<Link>;

// Moses's order of alignments, as lists of each target word's set of source words. Both have
// TargetFirst order. Of equally frequent alignments, Moses takes the greatest.
struct MosesOrder {
  bool operator()(const Links& one, const Links& other) const {
    return std::lexicographical_compare(
        one.begin(), one.end(), other.begin(), other.end(), [](Link a, Link b) {
          return a.target != b.target ? a.target > b.target : a.source < b.source;
        });
  }
};

using LinkVotes = std::map<Links, size_t, MosesOrder>;

const Links& Winner(const LinkVotes& votes) {
  auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::max_element(votes.rbegin(), votes.rend(), fewer)->first;
}

void Transpose(const Links& links, Links& out) {
  out.clear();
  for (Link link : links) out.push_back({link.target, link.source});
  std::sort(out.begin(), out.end(), TargetFirst);
}

// Koehn et al. 2003, section 4.4: the product over the `predicted` words of their mean probability
// given the words that they link to. `links` has them as its targets.
template <class Probability>
float LexicalWeight(Words given, Words predicted, const Links& links, WordId null,
                    Probability&& probability) {
  double weight = 1;
  auto link = links.begin();
  for (size_t j = 0; j < predicted.size; ++j) {
    double sum = 0;
    size_t count = 0;
    for (; link != links.end() && link->target == j; ++link, ++count) {
      sum += probability(given[link->source], predicted[j]);
    }
    weight *= count > 0 ? sum / count : probability(null, predicted[j]);
  }
  return std::max(static_cast<float>(weight), std::numeric_limits<float>::denorm_min());
}

class Scorer {
 public:
  Scorer(const AlignedCorpus& corpus, const WordTable& words, const Statistics& statistics,
         const ScoreOptions& options)
      : corpus_(corpus),
        words_(words),
        statistics_(statistics),
        options_(options),
        smoother_(options.smoothing, statistics.count_of_counts) {}

  // `group` holds the instances of one phrase pair.
  void Score(Span<Keyed> group, PhraseCounts of_source, ScoredLines& out) {
    size_t start = out.phrases.size();
    AppendPhrase(out.phrases, group[0].source(), corpus_.source.vocabulary());
    out.phrases.push_back(' ');
    AppendPhrase(out.phrases, group[0].target(), corpus_.target.vocabulary());
    out.reordering.append(out.phrases, start);
    AppendTranslation(out.phrases, group, of_source);
    AppendReordering(out.reordering, group);
    ++out.count;
  }

 private:
  static void AppendPhrase(std::string& out, Words phrase, const base::Vocabulary& names) {
    for (WordId word : phrase) out.append(names[word]).push_back(' ');
    out.append(kSeparatorWord);
  }

  void InnerLinks(const Instance& at, Links& out) const {
    out.clear();
    Span<Link> links = corpus_.links[at.pair];
    const Link* link = std::partition_point(links.begin(), links.end(),
                                            [&](Link l) { return l.target < at.target_start; });
    for (; link != links.end() && link->target < at.target_start + at.target_length; ++link) {
      out.push_back({static_cast<uint16_t>(link->source - at.source_start),
                     static_cast<uint16_t>(link->target - at.target_start)});
    }
  }

  // Moses scores the two directions apart, so a tie may give each its own alignment.
  void ChooseLinks(Span<Keyed> group) {
    if (group.size == 1 || group[0].source().size + group[0].target().size == 2) {
      InnerLinks(*group[0].instance, direct_);
      Transpose(direct_, inverse_);
      return;
    }
    LinkVotes direct_votes, inverse_votes;
    for (const Keyed& keyed : group) {
      InnerLinks(*keyed.instance, direct_);
      ++direct_votes[direct_];
    }
    for (const auto& [links, count] : direct_votes) {
      Transpose(links, inverse_);
      inverse_votes[inverse_] = count;
    }
    direct_ = Winner(direct_votes);
    inverse_ = Winner(inverse_votes);
  }

  // Moses takes the log of every score, so these two stand for 1 and 0.
  static void AppendIndicator(std::string& out, bool is_on) { out.append(is_on ? " 2.718" : " 1"); }

  void AppendDomains(std::string& out, Span<Keyed> group) const {
    const std::vector<size_t>&ends = options_.part_ends, &domains = options_.part_domains;
    std::vector<bool> is_seen(*std::max_element(domains.begin(), domains.end()) + 1);
    for (const Keyed& keyed : group) {
      size_t part = std::upper_bound(ends.begin(), ends.end(), keyed.instance->pair) - ends.begin();
      is_seen[domains.at(part)] = true;
    }
    for (bool is_on : is_seen) AppendIndicator(out, is_on);
  }

  void AppendCountBins(std::string& out, size_t count) const {
    const std::vector<size_t>& bins = options_.count_bins;
    size_t own = std::lower_bound(bins.begin(), bins.end(), count) - bins.begin();
    for (size_t bin = 0; bin <= bins.size(); ++bin) AppendIndicator(out, bin == own);
  }

  void AppendTranslation(std::string& out, Span<Keyed> group, PhraseCounts of_source) {
    ChooseLinks(group);
    Words source = group[0].source(), target = group[0].target();
    PhraseCounts of_target = statistics_.targets[group[0].instance->target_counts];
    auto inverse = [&](WordId e, WordId f) { return words_.Find(f, e).source_given_target; };
    auto direct = [&](WordId f, WordId e) { return words_.Find(f, e).target_given_source; };
    ratios_.Append(out, smoother_.Probability(group.size, of_target, of_source));
    out.push_back(' ');
    base::AppendFloat(out, LexicalWeight(target, source, inverse_, words_.target_null, inverse));
    ratios_.Append(out, smoother_.Probability(group.size, of_source, of_target));
    out.push_back(' ');
    base::AppendFloat(out, LexicalWeight(source, target, direct_, words_.source_null, direct));
    if (!options_.part_ends.empty()) AppendDomains(out, group);
    if (!options_.count_bins.empty()) AppendCountBins(out, group.size);
    out.append(" ||| ");
    AppendLinks(out, {direct_.data(), direct_.size()});
    out.append(" |||");
    for (size_t count : {size_t{of_target.instances}, size_t{of_source.instances}, group.size}) {
      out.push_back(' ');
      base::AppendInteger(out, count);
    }
    out.append(" ||| |||\n");
  }

  void AppendReordering(std::string& out, Span<Keyed> group) {
    std::array<size_t, 2 * kOrientations> counts{};
    for (const Keyed& keyed : group) {
      ++counts[keyed.instance->previous];
      ++counts[kOrientations + keyed.instance->next];
    }
    double total = group.size + kReorderingSmoothing * int{kOrientations};
    for (size_t count : counts) ratios_.Append(out, (count + kReorderingSmoothing) / total);
    out.push_back('\n');
  }

  const AlignedCorpus& corpus_;
  const WordTable& words_;
  const Statistics& statistics_;
  const ScoreOptions& options_;
  Smoother smoother_;
  ScorePrinter ratios_;
  Links direct_, inverse_;
};

// Calls visit(run) for each run of neighbours with the same phrase.
template <class Visit>
void ForEachRun(Span<Keyed> all, Words (Keyed::*phrase)() const, Visit&& visit) {
  for (size_t begin = 0, end = 0; begin < all.size; begin = end) {
    std::string_view first = (all[begin].*phrase)().Bytes();
    while (++end < all.size && (all[end].*phrase)().Bytes() == first) continue;
    visit(all.Slice(begin, end - begin));
  }
}

}  // namespace

ScoredLines ScoreInstances(const AlignedCorpus& corpus, const WordTable& words,
                           const Statistics& statistics, const ScoreOptions& options,
                           const std::vector<Instance>& instances) {
  std::vector<WordId> keys;
  std::vector<Keyed> sorted = SortInstances(corpus, instances, keys);
  Scorer scorer(corpus, words, statistics, options);
  ScoredLines lines;
  lines.phrases.reserve(kTypicalLineBytes * instances.size());
  lines.reordering.reserve(kTypicalLineBytes * instances.size());
  ForEachRun({sorted.data(), sorted.size()}, &Keyed::source, [&](Span<Keyed> of_source) {
    PhraseCounts counts{static_cast<uint32_t>(of_source.size), 0};
    if (options.smoothing == Smoothing::kKneserNey) {
      ForEachRun(of_source, &Keyed::target, [&](Span<Keyed>) { ++counts.partners; });
    }
    ForEachRun(of_source, &Keyed::target, [&](Span<Keyed> group) {
      if (sorted.data() + sorted.size() - group.end() > 4) {
        corpus.links.PrefetchBounds(group.end()[4].instance->pair);
        __builtin_prefetch(corpus.links[group.end()[1].instance->pair].data);
      }
      scorer.Score(group, counts, lines);
    });
  });
  return lines;
}

}  // namespace tables
