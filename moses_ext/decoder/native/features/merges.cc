#include "moses_ext/decoder/native/features/merges.hh"

namespace decoder {

MergeScorer::MergeScorer(const Model& model, int span_limit, Phrase sentence)
    : classifiers_(model.classifiers), span_limit_(span_limit) {
  if (!active()) return;
  for (const ClassifierFeature& feature : classifiers_) {
    readers_.push_back(feature.classifier->NewReader());
  }
  sentence.ForEachWord(0, [&](std::string_view word) { source_.push_back(base::HashBytes(word)); });
}

void MergeScorer::AppendWords(const Option& option, std::vector<uint64_t>& words) {
  option.pair.target.ForEachWord(
      0, [&](std::string_view word) { words.push_back(base::HashBytes(word)); });
}

uint32_t MergeScorer::Read(Range source, reordering::Phrase target) {
  reordering::Phrase words{&source_[source.begin], static_cast<size_t>(source.size())};
  for (const auto& reader : readers_) views_.push_back(reader->Read(words, target));
  return views_.size() - readers_.size();
}

float MergeScorer::Score(uint32_t left, uint32_t right, bool inverted) const {
  uint32_t first = inverted ? right : left, second = inverted ? left : right;
  float score = 0;
  for (size_t i = 0; i < classifiers_.size(); ++i) {
    const auto& [classifier, slot] = classifiers_[i];
    float log_odds = classifier->LogOdds(views_[first + i], views_[second + i]);
    reordering::Features values = reordering::MergeFeatures(log_odds, inverted);
    for (size_t k = 0; k < values.size(); ++k) score += slot->weights[k] * values[k];
  }
  return score;
}

// This takes the steps of reordering::MergeTree for one phrase.
float MergeScorer::ScoreShift(const Hypothesis& hypothesis, bool completes) {
  Range range = hypothesis.range;
  size_t words = hypothesis.option->words();
  const Hypothesis* unread = &hypothesis;
  words_.clear();  // It holds the end of the translation, and grows at its front.
  float score = 0;
  for (const Block* top = hypothesis.previous->blocks;
       top && (completes || AreNeighbours(top->range, range)); top = top->below) {
    Range joined = Together(top->range, range);
    size_t joined_words = top->words + words;
    bool inverted = range.begin < top->range.begin;
    if (reordering::IsScored(inverted, joined.size(), span_limit_)) {
      for (; words_.size() < joined_words; unread = unread->previous) {
        AppendWords(*unread->option, words_);
        std::rotate(words_.begin(), words_.end() - unread->option->words(), words_.end());
      }
      const uint64_t* end = words_.data() + words_.size();
      views_.clear();
      uint32_t left = Read(top->range, {end - joined_words, joined_words - words});
      score += Score(left, Read(range, {end - words, words}), inverted);
    }
    range = joined;
    words = joined_words;
  }
  return score;
}

void MergeScorer::AddValues(const Derivation& derivation, std::vector<float>& features) {
  if (!active()) return;
  std::vector<reordering::Segment> segments;
  words_.clear();
  for (const Hypothesis* step : derivation) {
    segments.push_back({step->range.begin, step->range.end, step->option->words()});
    AppendWords(*step->option, words_);
  }
  for (size_t i = 0; i < classifiers_.size(); ++i) {
    const auto& [classifier, slot] = classifiers_[i];
    for (const reordering::Merge& merge : reordering::MergeTree(
             classifier.get(), readers_[i].get(), {source_.data(), source_.size()},
             {words_.data(), words_.size()}, segments, span_limit_)) {
      for (size_t k = 0; k < merge.features.size(); ++k) {
        features[slot->offset + k] += merge.features[k];
      }
    }
  }
}

}  // namespace decoder
