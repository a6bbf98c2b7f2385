// Sparse values that join an orientation with the frequent words or the classes around it
// (Cherry 2013). A name such as "phr-src-first-top10-la-2" ends with the orientation's column.
#include "moses_ext/decoder/native/features/reordering.hh"
#include "moses_ext/decoder/native/features/word_list.hh"

namespace decoder {
namespace {

// Labels gives each listed word its labels, such as "top10-la" and "brown-cluster_7".
class Labels {
 public:
  explicit Labels(const WordPairs& pairs) {
    for (const auto& [word, label] : pairs) {
      base::WordId id = words_.Add(word);
      labels_.resize(words_.size());
      labels_[id].push_back(label);
    }
  }

  base::WordId Find(std::string_view word) const { return words_.Find(word); }

  void Count(base::WordId word, const char* role, const char* place, int column,
             Scores& scores) const {
    if (word == base::kNoWord) return;
    for (const std::string& label : labels_[word]) {
      scores.AddSparse(JoinName(role, place, label, "-", std::to_string(column)), 1);
    }
  }

 private:
  base::Vocabulary words_;
  std::vector<std::vector<std::string>> labels_;
};

struct Ends {
  base::WordId source_first, source_last, target_first, target_last;
};

// The state describes the previous phrase.
struct State {
  Range range;
  Ends ends;
};

class SparseReorderingFeature final : public Feature {
 public:
  SparseReorderingFeature(bool of_phrase, bool of_previous, bool of_between,
                          std::array<int, 4> column, const WordPairs& source_labels,
                          const WordPairs& target_labels)
      : of_phrase_(of_phrase),
        of_previous_(of_previous),
        of_between_(of_between),
        column_(column),
        source_(source_labels),
        target_(target_labels) {}

  Traits traits() const override {
    Traits traits;
    traits.scores = 0;
    traits.context = Context::kPositions;
    traits.state_bytes = sizeof(State);
    traits.ranks_table_entries = false;
    traits.adds_exact_scores = false;
    return traits;
  }

  size_t OptionBytes(const PhrasePair&) const override { return sizeof(Ends); }

  void ScoreOption(const PhrasePair& pair, void* data, Scores&, Scores&) const override {
    const Phrase &source = pair.source, &target = pair.target;
    new (data) Ends{source_.Find(source.Word(0)), source_.Find(source.Word(source.size() - 1)),
                    target_.Find(target.Word(0)), target_.Find(target.Word(target.size() - 1))};
  }

  void Extend(const void* before, const PlacedOption& option, void* after,
              Scores& scores) const override {
    const auto& previous = *static_cast<const State*>(before);
    const auto& ends = *static_cast<const Ends*>(option.data);
    int column = column_[Orient(previous.range, option.range)];
    if (of_phrase_) Count(ends, "phr", column, scores);
    if (of_previous_ && previous.range.size() > 0) Count(previous.ends, "stk", column, scores);
    constexpr int kFirstJumpColumn = 2;
    if (of_between_ && column >= kFirstJumpColumn) {
      int begin = std::min(previous.range.end, option.range.end);
      int end = std::max(previous.range.begin, option.range.begin), next = 0;
      option.sentence.ForEachWord(0, [&](std::string_view word) {
        int at = next++;
        if (at < begin || at >= end) return;
        source_.Count(source_.Find(word), "btn", "-src-first-", column, scores);
      });
    }
    new (after) State{option.range, of_previous_ ? ends : Ends{}};
  }

 private:
  void Count(const Ends& ends, const char* role, int column, Scores& scores) const {
    source_.Count(ends.source_first, role, "-src-first-", column, scores);
    source_.Count(ends.source_last, role, "-src-last-", column, scores);
    target_.Count(ends.target_first, role, "-tgt-first-", column, scores);
    target_.Count(ends.target_last, role, "-tgt-last-", column, scores);
  }

  bool of_phrase_, of_previous_, of_between_;
  std::array<int, 4> column_;
  Labels source_, target_;
};

}  // namespace

FeaturePointer SparseReordering(bool of_phrase, bool of_previous, bool of_between,
                                std::array<int, 4> column, const WordPairs& source_labels,
                                const WordPairs& target_labels) {
  return std::make_shared<SparseReorderingFeature>(of_phrase, of_previous, of_between, column,
                                                   source_labels, target_labels);
}

}  // namespace decoder
