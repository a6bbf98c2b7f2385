#include "moses_ext/decoder/native/tables/mixtures.hh"

#include <cmath>
#include <map>

#include "moses_base/native/errors.hh"
#include "moses_base/native/hash.hh"
#include "moses_base/native/numbers.hh"
#include "moses_base/native/text.hh"

namespace decoder {
namespace {

enum StandardScore { kSourceGivenTarget, kSourceWords, kTargetGivenSource, kTargetWords, kScores };
enum Count { kOfPair, kOfTarget, kOfSource };

// One translation, with the links of the first component that has it.
struct Candidate {
  TableEntry entry;
  std::vector<LogScores> scores;  // In each component; null where it is absent.

  float Value(size_t component, size_t score) const {
    return scores[component] ? std::exp(scores[component][score]) : 0;
  }
};

template <class Lookup>
std::map<std::string_view, Candidate> Gather(size_t components, Lookup&& lookup) {
  std::map<std::string_view, Candidate> candidates;
  for (size_t component = 0; component < components; ++component) {
    for (const TableEntry& entry : lookup(component)) {
      Candidate& candidate = candidates[entry.target];
      if (candidate.scores.empty()) {
        candidate = {{entry.target, entry.links, {}, {}}, std::vector<LogScores>(components)};
      }
      candidate.scores[component] = entry.scores;
    }
  }
  return candidates;
}

float FlooredLog(double probability) {
  return std::max(std::log(static_cast<float>(probability)), kLowestScore);
}

uint64_t PairKey(std::string_view given, std::string_view word) {
  return base::HashCombine(base::HashBytes(given), base::HashBytes(word));
}

}  // namespace

Entries InterpolatedTable::Find(std::string_view source, const OtherTables& others,
                                Arena& arena) const {
  auto lookup = [&](size_t part) { return others.Best(components_[part], source, limit_); };
  Entries entries;
  for (const auto& [target, candidate] : Gather(components_.size(), lookup)) {
    float* scores = arena.Array<float>(weights_.size());
    for (size_t score = 0; score < weights_.size(); ++score) {
      double sum = 0;
      for (size_t part = 0; part < components_.size(); ++part) {
        sum += weights_[score][part] * candidate.Value(part, score);
      }
      scores[score] = FlooredLog(sum);
    }
    entries.emplace_back(candidate.entry).scores = {scores};
  }
  return entries;
}

void WordCounts::AddLines(std::string_view block, size_t first_line) {
  size_t line = first_line - 1;
  base::ForEachLine(block, [&](std::string_view text) {
    ++line;
    if (text.empty()) return;
    std::vector<std::string_view> fields = base::SplitWords(text);
    auto is_count = [](std::string_view field, float& count) {
      return base::ParseNumber(field, count) && std::isfinite(count) && count >= 0;
    };
    float joint, marginal;
    if (fields.size() != 4 || !is_count(fields[2], joint) || !is_count(fields[3], marginal)) {
      throw base::InputError("expected two words and two counts, not " + base::Quote(text), line);
    }
    counts_.Insert(PairKey(fields[1], fields[0]), joint);
    counts_.Insert(PairKey(fields[1], ""), marginal);
  });
}

float WordCounts::Joint(std::string_view given, std::string_view word) const {
  const float* count = counts_.Find(PairKey(given, word));
  return count ? *count : 0;
}

float WordCounts::Marginal(std::string_view given) const { return Joint(given, ""); }

// counts(component) gives a joint count and the count of the condition.
template <class Counts>
double CountedTable::Probability(int score, Counts&& counts) const {
  double joint_sum = 0, marginal_sum = 0, interpolated = 0;
  for (size_t part = 0; part < components_.size(); ++part) {
    auto [joint, marginal] = counts(part);
    float weight = weights_[score][part];
    joint_sum += weight * joint;
    marginal_sum += weight * marginal;
    if (marginal > 0) interpolated += weight * joint / marginal;
  }
  if (interpolates_) return interpolated;
  return marginal_sum > 0 ? joint_sum / marginal_sum : 0;
}

// This is equation 4 of Koehn, Och and Marcu (2003), in the direction that `score` names.
double CountedTable::LexicalWeight(int score, Phrase source, const TableEntry& entry) const {
  bool of_source = score == kSourceWords;
  Phrase target(entry.target);
  Phrase words = of_source ? source : target, given = of_source ? target : source;
  auto probability = [&](std::string_view condition, std::string_view word) {
    return Probability(score, [&](size_t part) {
      const Component& component = components_[part];
      const WordCounts& counts =
          *(of_source ? component.source_given_target : component.target_given_source);
      return std::pair(counts.Joint(condition, word), counts.Marginal(condition));
    });
  };
  double product = 1;
  for (int position = 0; position < words.size(); ++position) {
    std::string_view word = words.Word(position);
    double sum = 0;
    int links = 0;
    for (Link link : entry.links) {
      if ((of_source ? link.source : link.target) != position) continue;
      sum += probability(given.Word(of_source ? link.target : link.source), word);
      ++links;
    }
    product *= links ? sum / links : probability("NULL", word);
  }
  return product;
}

Entries CountedTable::Find(std::string_view source, const OtherTables& others, Arena& arena) const {
  std::vector<float> source_counts(components_.size());
  auto lookup = [&](size_t part) {
    Entries found = others.Best(components_[part].pairs, source, 0);
    if (!found.empty()) source_counts[part] = std::exp(found[0].scores[kOfSource]);
    return found;
  };
  Entries entries;
  for (const auto& item : Gather(components_.size(), lookup)) {
    const Candidate& candidate = item.second;
    auto given_target = [&](size_t part) {
      float target_count = candidate.Value(part, kOfTarget);
      if (!candidate.scores[part]) {
        Entries alone = others.Best(components_[part].targets, candidate.entry.target, 0);
        if (!alone.empty()) target_count = std::exp(alone[0].scores[0]);
      }
      return std::pair(candidate.Value(part, kOfPair), target_count);
    };
    auto given_source = [&](size_t part) {
      return std::pair(candidate.Value(part, kOfPair), source_counts[part]);
    };
    float* scores = arena.Array<float>(kScores);
    scores[kSourceGivenTarget] = FlooredLog(Probability(kSourceGivenTarget, given_target));
    scores[kTargetGivenSource] = FlooredLog(Probability(kTargetGivenSource, given_source));
    for (int score : {kSourceWords, kTargetWords}) {
      scores[score] = FlooredLog(LexicalWeight(score, Phrase(source), candidate.entry));
    }
    entries.emplace_back(candidate.entry).scores = {scores};
  }
  return entries;
}

}  // namespace decoder
