// The operation sequence model (Durrani, Schmid and Fraser 2011), as Moses uses it on phrases
// (Durrani et al. 2013). It is an n-gram model of the steps that generate a linked sentence pair.
//
// A phrase pair fixes the steps that generate words. The jumps and gaps between them depend on
// which source words are still open.
#include <algorithm>
#include <cmath>

#include "moses_ext/decoder/native/features/moses_merging.hh"
#include "moses_ext/decoder/native/features/ngram_state.hh"

namespace decoder {
namespace {

enum Score { kLogProbability, kGapWidth, kGaps, kOpenGaps, kUnlinkedSources, kScores };

// A cept is a set of source and target words that links connect.
enum class Generates : uint8_t { kCept, kRestOfCept, kSourceAlone, kTargetAlone };

struct Step {
  lm::WordIndex operation;
  int16_t source;  // The word's position in the phrase.
  Generates generates;
};

// The steps follow this in memory.
struct Steps {
  size_t size;

  Step* data() { return reinterpret_cast<Step*>(this + 1); }
  const Step* begin() const { return reinterpret_cast<const Step*>(this + 1); }
  const Step* end() const { return begin() + size; }
};

// Which gaps are open follows from the coverage, which all rival hypotheses share.
struct State {
  uint64_t key;
  lm::ngram::State ngram;
  int cursor;            // The position behind the source word that was generated last.
  uint64_t filled_gaps;  // A hash of where they began. No score depends on it.
};

// A Planner lists the steps of a phrase pair. It keeps its buffers between pairs.
class Planner {
 public:
  // Calls emit(operation, source position, what it generates) for each step, in order.
  template <class Emit>
  void Plan(const PhrasePair& pair, int source_factor, int target_factor, Emit&& emit) {
    Split(pair.source, source_factor, source_);
    Split(pair.target, target_factor, target_);
    FindCepts(pair);
    auto unlinked_sources = [&](size_t at) {
      for (; at < source_.size() && source_[at].cept == kUnlinked; ++at) {
        emit(name_.assign("_INS_").append(source_[at].text), at, Generates::kSourceAlone);
      }
    };
    auto unlinked_targets = [&](size_t at) {
      for (; at < target_.size() && (target_[at].done || target_[at].cept == kUnlinked); ++at) {
        if (target_[at].done) continue;
        emit(name_.assign("_DEL_").append(target_[at].text), 0, Generates::kTargetAlone);
      }
    };
    unlinked_sources(0);
    unlinked_targets(0);
    bool is_copy = pair.unknown && source_factor == 0 && target_factor == 0;
    for (size_t cept = 0; cept < target_.size(); ++cept) {
      if (target_[cept].cept != cept) continue;
      bool is_first = true;
      for (size_t at = 0; at < source_.size(); ++at) {
        if (source_[at].cept != cept) continue;
        if (std::exchange(is_first, false)) {
          emit(is_copy ? "_TRANS_SLF_" : NameOf(cept), at, Generates::kCept);
        } else {
          emit("_CONT_CEPT_", at, Generates::kRestOfCept);
        }
        unlinked_sources(at + 1);
      }
      size_t run_end = cept;
      while (run_end < target_.size() && target_[run_end].cept == cept) ++run_end;
      for (size_t at = run_end; at < target_.size(); ++at) {
        target_[at].done |= target_[at].cept == cept;
      }
      unlinked_targets(run_end);
    }
  }

 private:
  static constexpr size_t kUnlinked = ~size_t{0};

  struct Word {
    std::string_view text;
    size_t cept = kUnlinked;  // A cept is known by the position of its first target word.
    bool done = false;        // Whether an earlier cept has generated it out of turn.
  };

  static void Split(Phrase phrase, int factor, std::vector<Word>& words) {
    words.clear();
    phrase.ForEachWord(factor, [&](std::string_view word) { words.push_back({word}); });
  }

  void FindCepts(const PhrasePair& pair) {
    for (bool changed = true; std::exchange(changed, false);) {
      for (Link link : pair.links) {
        size_t &of_source = source_[link.source].cept, &of_target = target_[link.target].cept;
        size_t cept = std::min({of_source, of_target, size_t{link.target}});
        changed |= of_source != cept || of_target != cept;
        of_source = of_target = cept;
      }
    }
  }

  std::string_view NameOf(size_t cept) {
    auto append = [&](const char* lead, const std::vector<Word>& words) {
      for (const Word& word : words) {
        if (word.cept == cept) name_.append(std::exchange(lead, "^_^")).append(word.text);
      }
    };
    name_.clear();
    append("_TRANS_", target_);
    append("_TO_", source_);
    return name_;
  }

  std::vector<Word> source_, target_;
  std::string name_;
};

// OpenRuns holds the runs of source words that have not been generated, from left to right.
class OpenRuns {
 public:
  OpenRuns(View<Range> gaps, int words) : count_(gaps.size), words_(words) {
    std::copy(gaps.begin(), gaps.end(), runs_);
  }

  int first_open() const { return runs_[0].begin; }

  // Returns the position behind the rightmost generated word.
  int frontier() const { return reaches_end() ? runs_[count_ - 1].begin : words_; }

  // Returns the number of runs before the frontier.
  int gaps() const { return count_ - reaches_end(); }

  bool StartsRun(int word) const {
    return std::any_of(runs_, runs_ + count_, [&](Range run) { return run.begin == word; });
  }

  // Returns the number of the run that holds an open word.
  int RunOf(int word) const {
    int run = 0;
    while (runs_[run].end <= word) ++run;
    return run;
  }

  int BeginOf(int run) const { return runs_[run].begin; }

  void Close(int word) {
    Range* run = runs_ + RunOf(word);
    if (run->size() == 1) {
      std::copy(run + 1, runs_ + count_--, run);
    } else if (word == run->begin) {
      ++run->begin;
    } else if (word + 1 == run->end) {
      --run->end;
    } else {
      std::copy_backward(run, runs_ + count_, runs_ + count_ + 1);
      ++count_;
      run[0].end = word;
      run[1].begin = word + 1;
    }
  }

  static constexpr int kMostRuns = kMaxSourceWords / 2 + 1;

 private:
  bool reaches_end() const { return count_ > 0 && runs_[count_ - 1].end == words_; }

  Range runs_[kMostRuns];
  int count_, words_;
};

template <class Lm>
class OperationFeature final : public Feature, public MosesMerging {
 public:
  OperationFeature(std::shared_ptr<const Lm> model, Query<Lm> query, int source_factor,
                   int target_factor, bool with_counts)
      : lm_(std::move(model)),
        query_(query),
        source_factor_(source_factor),
        target_factor_(target_factor),
        scores_(with_counts ? kScores : 1),
        insert_gap_(IndexOf(*lm_, "_INS_GAP_")),
        jump_forward_(IndexOf(*lm_, "_JMP_FWD_")) {
    for (int gaps = 0; gaps <= OpenRuns::kMostRuns; ++gaps) {
      jump_back_.push_back(IndexOf(*lm_, "_JMP_BCK_" + std::to_string(gaps)));
    }
  }

  Traits traits() const override {
    Traits traits;
    traits.scores = scores_;
    traits.context = Context::kPositions;
    traits.state_bytes = sizeof(State);
    traits.state_has_key = true;
    traits.target_factors = 1u << target_factor_;
    traits.adds_exact_scores = false;
    return traits;
  }

  size_t OptionBytes(const PhrasePair& pair) const override {
    return sizeof(Steps) + (pair.source.size() + pair.target.size()) * sizeof(Step);
  }

  void ScoreOption(const PhrasePair& pair, void* data, Scores&, Scores& estimate) const override {
    thread_local Planner planner;
    auto& steps = *new (data) Steps{0};
    planner.Plan(pair, source_factor_, target_factor_,
                 [&](std::string_view operation, int16_t source, Generates generates) {
                   steps.data()[steps.size++] = {IndexOf(*lm_, operation), source, generates};
                 });
    Range whole(0, pair.source.size());
    State state{0, lm_->NullContextState(), 0, 0};
    Walk(steps, 0, OpenRuns({&whole, 1}, whole.end), state, estimate);
  }

  void Start(void* state) const override { new (state) State{0, lm_->BeginSentenceState(), 0, 0}; }

  void Extend(const void* before, const PlacedOption& option, void* after,
              Scores& scores) const override {
    State& state = *new (after) State(*static_cast<const State*>(before));
    Walk(*static_cast<const Steps*>(option.data), option.range.begin,
         OpenRuns(option.gaps, option.sentence.size()), state, scores);
    state.key = base::HashCombine(StateHash(state.ngram), state.cursor);
  }

  // Moses compares only the length of the n-gram, so it merges hypotheses that will score apart.
  uint64_t MosesKey(const void* state) const override {
    const auto& [key, ngram, cursor, filled_gaps] = *static_cast<const State*>(state);
    return base::HashCombine(filled_gaps, cursor << 8 | ngram.length);
  }

  // Most phrases follow without a jump, so that their first step is the next operation.
  void Prefetch(const void* before, const void* data) const override {
    lm::WordIndex first = static_cast<const Steps*>(data)->begin()->operation;
    query_.Prefetch(static_cast<const State*>(before)->ngram, first);
  }

  Interval Bound(const PhrasePair& pair, const void* data, int score) const override {
    const auto& steps = *static_cast<const Steps*>(data);
    float words = pair.source.size();
    float unlinked = std::count_if(steps.begin(), steps.end(), [](const Step& step) {
      return step.generates == Generates::kSourceAlone;
    });
    if (score == kLogProbability) return {-INFINITY, 0};
    if (score == kUnlinkedSources) return {unlinked, unlinked};
    return {0, score == kGaps ? words : INFINITY};
  }

 private:
  // Takes the steps of a phrase that starts at the source position `begin`.
  void Walk(const Steps& steps, int begin, OpenRuns&& open, State& state, Scores& scores) const {
    float values[kScores] = {};
    auto emit = [&](lm::WordIndex operation) {
      lm::ngram::State before = state.ngram;
      values[kLogProbability] += query_.Score(before, operation, state.ngram);
    };
    for (const Step& step : steps) {
      if (step.generates == Generates::kTargetAlone) {
        emit(step.operation);
        continue;
      }
      int word = begin + step.source;
      if (word != state.cursor) values[kGaps] += MoveTo(word, state, open, emit);
      emit(step.operation);
      if (step.generates != Generates::kRestOfCept) values[kGapWidth] += word - open.first_open();
      values[kUnlinkedSources] += step.generates == Generates::kSourceAlone;
      open.Close(word);
      state.cursor = word + 1;
      // The run at the cursor becomes a gap only when the cursor leaves it.
      bool is_in_gap = state.cursor < open.frontier() && open.StartsRun(state.cursor);
      values[kOpenGaps] += open.gaps() - is_in_gap;
    }
    for (int score = 0; score < scores_; ++score) scores.Add(score, values[score]);
  }

  // Emits the jumps and gaps that lead to another word, and returns whether there was a gap.
  template <class Emit>
  bool MoveTo(int word, State& state, const OpenRuns& open, Emit&& emit) const {
    int cursor = state.cursor, frontier = open.frontier();
    bool leaves_gap = open.StartsRun(cursor) && (cursor < word || cursor < frontier);
    if (leaves_gap) emit(insert_gap_);
    if (cursor < word) {
      if (cursor == frontier) return leaves_gap;
      emit(jump_forward_);
      cursor = frontier;
    }
    if (word < cursor) {
      int run = open.RunOf(word);
      emit(jump_back_[open.gaps() - run]);
      cursor = open.BeginOf(run);
      if (cursor == word) state.filled_gaps ^= base::HashCombine(1, word);
    }
    if (cursor < word) emit(insert_gap_);
    return leaves_gap || cursor < word;
  }

  std::shared_ptr<const Lm> lm_;
  Query<Lm> query_;
  int source_factor_, target_factor_, scores_;
  lm::WordIndex insert_gap_, jump_forward_;
  std::vector<lm::WordIndex> jump_back_;  // By the number of gaps, counted from the right.
};

}  // namespace

FeaturePointer OperationSequenceModel(LanguageModelPointer model, int source_factor,
                                      int target_factor, bool with_counts) {
  return MakeForModel<OperationFeature>(model, source_factor, target_factor, with_counts);
}

}  // namespace decoder
