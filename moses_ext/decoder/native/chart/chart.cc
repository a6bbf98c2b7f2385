#include "moses_ext/decoder/native/chart/chart.hh"

#include <algorithm>

#include "moses_base/native/threads.hh"

namespace decoder {
namespace {

constexpr size_t kPopsBetweenPolls = 256;

template <class Items>
Items MergeSorted(const Items& one, const Items& other) {
  Items both(one.size() + other.size());
  std::merge(one.begin(), one.end(), other.begin(), other.end(), both.begin(),
             [](const Item* a, const Item* b) { return a->total > b->total; });
  return both;
}

}  // namespace

Chart::Chart(const Model& model, const Settings& settings, const Input& input,
             const Sentence& sentence, MergeScorer& merges)
    : model_(model),
      settings_(settings),
      sentence_(sentence),
      constraints_(input, -1),
      distortion_(model, settings, sentence),
      merges_(merges),
      states_(model),
      stack_(0, settings.beam, settings.keeps_alternatives(), items_),
      prefixes_(sentence.size() + 1) {
  width_ = std::min(settings.span_limit, sentence.size());
  for (int begin = 0; begin < sentence.size(); ++begin) {
    width_ = std::max(width_, sentence.SpansFrom(begin).back().range.size());
  }
  cells_.resize(sentence.size() * width_);
}

std::vector<const Item*> Chart::Run() {
  Item& start = *items_.Keep(Item());
  start.state = states_.Keep(states_.Start());
  prefixes_[0] = {&start};
  for (int end = 1; end <= sentence_.size(); ++end) {
    int earliest = std::max(0, end - width_);
    for (int begin = end - 1; begin >= earliest; --begin) FillCell({begin, end});
    grids_.clear();
    for (int begin = earliest; begin < end; ++begin) {
      grids_.push_back({&prefixes_[begin], &At(begin, end).not_straight});
    }
    prefixes_[end] = Merges(kPrefix, {0, end});
  }
  return prefixes_.back();
}

void Chart::FillCell(Range range) {
  auto [begin, end] = range;
  Items phrases = Phrases(range), straight, inverted;
  if (range.size() <= settings_.span_limit) {
    grids_.clear();
    for (int middle = begin + 1; middle < end; ++middle) {
      if (!constraints_.AllowsInversion(range, middle)) continue;
      grids_.push_back({&At(middle, end).any, &At(begin, middle).not_inverted});
    }
    inverted = Merges(kInverted, range);
  }
  // A straight block is only ever a part of an inverted one.
  if (range.size() < std::min(settings_.span_limit, sentence_.size())) {
    grids_.clear();
    for (int middle = begin + 1; middle < end; ++middle) {
      grids_.push_back({&At(begin, middle).any, &At(middle, end).not_straight});
    }
    straight = Merges(kStraight, range);
  }
  Cell& cell = At(begin, end);
  cell.not_straight = MergeSorted(phrases, inverted);
  cell.not_inverted = MergeSorted(phrases, straight);
  cell.any = MergeSorted(cell.not_straight, straight);
}

Chart::Items Chart::Phrases(Range range) {
  for (const Span& span : sentence_.SpansFrom(range.begin)) {
    if (span.range.end != range.end) continue;
    for (const Option* option : span.options) {
      BlockStates::Scored stateful = states_.OfOption(*option);
      Item item{option->score + stateful.score,
                0,
                nullptr,
                nullptr,
                {option, range},
                {option, range},
                range,
                stateful.state};
      item.total = item.score + Outlook(item, false);
      Admit(item, false);
    }
  }
  states_.Forget();
  return stack_.Finish();
}

Chart::Items Chart::Merges(Rule rule, Range range) {
  places_.clear();
  frontier_.clear();
  candidates_.clear();
  reached_.Clear();
  auto reach = [&](uint32_t number, uint32_t row, uint32_t column) {
    const Grid& grid = grids_[number];
    if (row >= grid.left->size() || column >= grid.right->size()) return;
    uint64_t key = base::HashCombine(number, uint64_t{row} << 32 | column);
    if (row && column && !reached_.Insert(key, 0).second) return;
    candidates_.push_back(Merge(rule, range, *(*grid.left)[row], *(*grid.right)[column]));
    frontier_.emplace_back(candidates_.back().total, places_.size());
    std::push_heap(frontier_.begin(), frontier_.end());
    places_.push_back({number, row, column});
  };
  for (uint32_t number = 0; number < grids_.size(); ++number) reach(number, 0, 0);
  size_t limit = rule == kPrefix ? settings_.pop_limit : settings_.block_pop_limit;
  for (size_t pops = 1; !frontier_.empty() && frontier_.front().first >= stack_.threshold();
       ++pops) {
    if (pops % kPopsBetweenPolls == 1) base::PollInterrupt();
    uint32_t best = frontier_.front().second;
    std::pop_heap(frontier_.begin(), frontier_.end());
    frontier_.pop_back();
    Admit(candidates_[best], rule == kPrefix);
    if (settings_.block_pop_limit && pops == limit) break;
    auto [number, row, column] = places_[best];
    reach(number, row + 1, column);
    reach(number, row, column + 1);
  }
  states_.Forget();
  return stack_.Finish();
}

Item Chart::Merge(Rule rule, Range range, const Item& left, const Item& right) {
  bool complete = rule == kPrefix && range.end == sentence_.size();
  // After a dropped word, Moses scores no </s>.
  BlockStates::Scored stateful =
      states_.Join(left.state, right.state, complete && right.last.option->words() > 0);
  float score = left.score + right.score + stateful.score + Seam(left.last, right.first);
  if (merges_.active() && left.last.option && range.size() <= settings_.span_limit) {
    score += merges_.Score(View(left), View(right), rule == kInverted);
  }
  Item item{score, score, &left, &right, left.first, right.last, range, stateful.state};
  if (!complete) item.total += Outlook(item, rule == kPrefix);
  return item;
}

// Returns the distortion and lexicalised reordering between two neighbours in the target.
float Chart::Seam(const Item::End& before, const Item::End& after) const {
  Orientation way = Orient(before.range, after.range);
  float score = -distortion_.weight() * distortion_.Jump(before.range.end, after.range.begin);
  if (before.option) score += before.option->reordering[kForward][way];
  if (after.option) score += after.option->reordering[kBackward][way];
  return score;
}

// Returns the seams that an item gets if it stays in its place, as most do.
float Chart::Outlook(const Item& item, bool prefix) const {
  auto [begin, end] = item.range;
  float after = Seam(item.last, {nullptr, {end, end + 1}});
  return prefix ? after : after + Seam({nullptr, {begin - 1, begin}}, item.first);
}

int32_t Chart::View(const Item& item) {
  if (item.view >= 0) return item.view;
  words_.clear();
  AppendWords(item);
  return item.view = merges_.Read(item.range, {words_.data(), words_.size()});
}

void Chart::AppendWords(const Item& item) {
  if (item.left) return AppendWords(*item.left), AppendWords(*item.right);
  if (item.first.option) MergeScorer::AppendWords(*item.first.option, words_);
}

void Chart::Admit(Item item, bool prefix) {
  item.key = states_.Hash(item.state);
  auto mix = [&](uint64_t value) { item.key = base::HashCombine(item.key, value); };
  mix(item.last.option->forward_hash + 2 * item.last.range.end + (item.last.option->words() == 0));
  if (!prefix) {
    mix(item.first.range.begin);
    if (!model_.reorderings.empty()) {
      // A swap with the phrase at an end needs that phrase to lie at the far edge of the source.
      mix(2 * (item.first.range.end == item.range.end) +
          (item.last.range.begin == item.range.begin));
      const char* scores = reinterpret_cast<const char*>(item.first.option->reordering[kBackward]);
      mix(base::HashBytes({scores, sizeof item.first.option->reordering[kBackward]}));
    }
  }
  // Under pruning, items that only the classifier could tell apart are recombined too.
  if (merges_.active() && !settings_.block_pop_limit && item.range.size() < settings_.span_limit) {
    words_.clear();
    AppendWords(item);
    for (uint64_t word : words_) mix(word);
  }
  item.state = states_.Keep(item.state);
  stack_.Add(item);
}

}  // namespace decoder
