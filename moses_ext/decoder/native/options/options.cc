#include "moses_ext/decoder/native/options/options.hh"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "moses_base/native/text.hh"

namespace decoder {
namespace {

// Only phrases with this many entries are worth keeping; they are also the frequent ones.
constexpr size_t kCacheFromEntries = 16;
constexpr size_t kCachedPhrases = 10000;

// Calls visit(id, log10 probability) for each word, and returns the state after them.
template <class Visit>
lm::ngram::State ScoreAlone(const lm::base::Model& lm, std::string_view phrase, Visit&& visit) {
  lm::ngram::State state, next;
  lm.NullContextWrite(&state);
  base::ForEachWord(phrase, [&](std::string_view word) {
    lm::WordIndex id = lm.BaseVocabulary().Index(StringPiece(word.data(), word.size()));
    visit(id, lm.BaseScore(&state, id, &next));
    state = next;
  });
  return state;
}

void AddLmPhrase(const lm::base::Model& lm, float weight, Option& option) {
  LmPhrase& phrase = option.lm.emplace_back();
  phrase.words.reserve(option.words);
  phrase.state = ScoreAlone(lm, option.entry.target, [&](lm::WordIndex id, float score) {
    phrase.words.push_back({id, score});
  });
  phrase.state_hash = StateHash(phrase.state);
  float rest = 0, context_free = 0;
  for (size_t i = phrase.words.size(); i-- > 0;) {
    rest += std::exchange(phrase.words[i].rest, rest);
    if (i + 1 >= lm.Order()) context_free = rest;
  }
  option.bound += weight >= 0 ? weight * context_free : INFINITY;
}

}  // namespace

void OptionSource::Estimate(Option& option) const {
  std::string_view target = option.entry.target;
  option.words = target.empty() ? 0 : 1 + std::count(target.begin(), target.end(), ' ');
  ForEachOwnFeature(model_, option, [&](int offset, float value) {
    option.score += model_.Weight(offset) * value;
  });
  option.estimate = option.score;
  for (const LmFeature& lm : model_.lms) {
    float weight = model_.Weight(lm.offset) * kLn10;
    ScoreAlone(*lm.model->kenlm, target,
               [&](lm::WordIndex, float score) { option.estimate += weight * score; });
  }
}

void OptionSource::Complete(std::vector<Option>& options, std::string_view source) const {
  for (const ReorderingFeature& feature : model_.reorderings) {
    std::vector<TableEntry> entries = feature.image->Find(base::HashBytes(source));
    for (Option& option : options) {
      // As in Moses, the last of several equal entries counts.
      auto found = std::find_if(entries.rbegin(), entries.rend(), [&](const TableEntry& entry) {
        return !feature.by_target || entry.target == option.entry.target;
      });
      option.reordering_entries.push_back(found == entries.rend() ? TableEntry() : *found);
    }
  }
  for (Option& option : options) {
    option.bound = option.score;
    for (const LmFeature& lm : model_.lms) {
      AddLmPhrase(*lm.model->kenlm, model_.Weight(lm.offset) * kLn10, option);
    }
    ForEachReorderingScore(model_, option, [&](int aspect, int way, int offset, float value) {
      option.reordering[aspect][way] += model_.Weight(offset) * value;
    });
    for (Aspect aspect : {kForward, kHierForward}) {
      const char* bytes = reinterpret_cast<const char*>(option.reordering[aspect]);
      option.forward_hash = base::HashCombine(
          option.forward_hash, base::HashBytes({bytes, sizeof option.reordering[aspect]}));
    }
    base::ForEachWord(option.entry.target, [&](std::string_view word) {
      constexpr uint64_t kBase = 0x9e3779b97f4a7c15ULL;
      option.text_factor *= kBase;
      option.text_hash = option.text_hash * kBase + base::HashBytes(word);
    });
  }
}

OptionList OptionSource::FromTable(size_t table, std::string_view source) const {
  const TableFeature& feature = model_.tables[table];
  uint64_t hash = base::HashBytes(source), key = base::HashCombine(hash, table);
  {
    std::lock_guard lock(mutex_);
    if (auto found = cache_.find(key); found != cache_.end()) return found->second;
  }
  std::vector<TableEntry> entries = feature.image->Find(hash);
  if (entries.empty()) return nullptr;
  auto estimated = [&](size_t index) {
    Option option;
    option.entry = entries[index];
    option.table = table;
    Estimate(option);
    return option;
  };
  std::vector<std::pair<float, size_t>> ranked(entries.size());
  bool cut = feature.limit && entries.size() > feature.limit;
  for (size_t i = 0; i < ranked.size(); ++i) ranked[i] = {cut ? -estimated(i).estimate : 0, i};
  if (cut) {
    std::partial_sort(ranked.begin(), ranked.begin() + feature.limit, ranked.end());
    ranked.resize(feature.limit);
  }
  auto options = std::make_shared<std::vector<Option>>();
  options->reserve(ranked.size());
  for (auto [cost, index] : ranked) options->push_back(estimated(index));
  Complete(*options, source);
  if (entries.size() >= kCacheFromEntries) {
    std::lock_guard lock(mutex_);
    if (cache_.size() >= kCachedPhrases) cache_.clear();
    cache_.emplace(key, options);
  }
  return options;
}

Option OptionSource::Unknown(std::string_view word, bool drop) const {
  std::vector<Option> one(1);
  one[0].unknown = true;
  // Moses never drops a word with a digit.
  if (!drop || word.find_first_of("0123456789") != std::string_view::npos) {
    one[0].entry.target = word;
    one[0].entry.links = std::string_view("\0\0", 2);
  }
  Estimate(one[0]);
  Complete(one, word);
  return std::move(one[0]);
}

Option OptionSource::Forced(std::string_view source, std::string_view target,
                            float probability) const {
  std::vector<Option> one(1);
  one[0].entry.target = target;
  one[0].forced_score = std::max(std::log(probability), kLowestScore);
  Estimate(one[0]);
  Complete(one, source);
  return std::move(one[0]);
}

}  // namespace decoder
