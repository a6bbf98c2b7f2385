// The options of a word lattice (Dyer, Muresan and Resnik 2008) or of a confusion network.
#include <algorithm>
#include <map>

#include "moses_base/native/threads.hh"
#include "moses_ext/decoder/native/options/sentence.hh"

namespace decoder {
namespace {

// Between two nodes, only this many different phrases are followed.
constexpr size_t kMostPaths = 1000;
// This is the distance between two nodes that no path joins.
constexpr int16_t kUnreachable = 4 * kMaxSourceWords;

struct Path {
  float score = 0;  // Weighted.
  std::vector<float> input_scores;
};

// Of the paths that spell the same words, the best one stands for all.
using Paths = std::map<std::string, Path>;

void KeepBestPaths(Paths& paths) {
  if (paths.size() <= kMostPaths) return;
  std::vector<Paths::iterator> ranked;
  for (auto at = paths.begin(); at != paths.end(); ++at) ranked.push_back(at);
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](auto a, auto b) { return a->second.score > b->second.score; });
  for (size_t rank = kMostPaths; rank < ranked.size(); ++rank) paths.erase(ranked[rank]);
}

void Follow(const std::string& words, Path path, const Input::Arc& arc, const Slot& slot,
            Paths& paths) {
  const auto& [word, nodes, scores] = arc;
  for (size_t i = 0; i < scores.size(); ++i) {
    path.input_scores[i] += scores[i];
    path.score += slot.weights[i] * scores[i];
  }
  std::string longer = words + (words.empty() || word.empty() ? "" : " ") + word;
  auto [known, added] = paths.emplace(longer, path);
  if (!added && path.score > known->second.score) known->second = path;
}

Option OnPath(Option option, const Path& path, const Slot& slot, Arena& arena) {
  float* values = arena.Array<float>(path.input_scores.size());
  std::copy(path.input_scores.begin(), path.input_scores.end(), values);
  option.stored = option.stored.With(slot, {values}, {}, arena);
  option.score += path.score;
  option.estimate += path.score;
  option.bound += path.score;
  return option;
}

}  // namespace

void Sentence::AddLattice(const Input& input) {
  spans_.resize(input.lattice.size());
  for (int begin = 0; begin < size(); ++begin) {
    base::PollInterrupt();
    AddPathsFrom(begin, input);
  }
  if (!input.is_confusion_network) FillDistances(input);
}

void Sentence::AddPathsFrom(int begin, const Input& input) {
  const Slot& slot = *model_.input_scores;
  std::map<int, Paths> open_paths;  // By the node that they have reached.
  std::map<int, Options> options;
  const Path start{0, std::vector<float>(slot.weights.size())};
  open_paths[begin].emplace("", start);
  for (auto& [node, paths] : open_paths) {
    KeepBestPaths(paths);
    for (const auto& [words, path] : paths) {
      Options found;
      if (!words.empty()) Consult(Phrase(words), found);
      for (const Option* option : found) {
        options[node].push_back(Keep(OnPath(*option, path, slot, arena_)));
      }
      if (node == size()) continue;
      bool goes_on = words.empty() || source_.HasLonger(Phrase(words));
      for (const Input::Arc& arc : input.lattice[node]) {
        int next = node + std::get<1>(arc);
        bool fits =
            node == begin || static_cast<size_t>(next - begin) <= settings_.max_phrase_length;
        bool is_empty = std::get<0>(arc).empty();
        if (fits && (is_empty || goes_on)) Follow(words, path, arc, slot, open_paths[next]);
      }
    }
  }
  // A confusion network copies words only where a column has no translation at all.
  bool column_is_translated = input.is_confusion_network && options.count(begin + 1);
  for (const Input::Arc& arc : input.lattice[begin]) {
    const auto& [word, nodes, scores] = arc;
    Options found;
    if (!word.empty()) Consult(Phrase(word), found);
    if (column_is_translated || !found.empty()) continue;
    bool drop = settings_.drop_unknown || word.empty();
    // Moses gives such a word none of its input scores.
    options[begin + nodes].push_back(Keep(source_.Unknown(Phrase(word), drop, arena_)));
  }
  for (auto& [end, found] : options) AddSpan({begin, end}, std::move(found));
}

void Sentence::FillDistances(const Input& input) {
  size_t width = size() + 1;
  distances_.assign(width * width, kUnreachable);
  for (int from = size(); from >= 0; --from) {
    int16_t* row = &distances_[from * width];
    row[from] = 0;
    if (from == size()) continue;
    for (const Input::Arc& arc : input.lattice[from]) {
      size_t next = from + std::get<1>(arc);
      for (size_t to = next; to < width; ++to) {
        row[to] = std::min<int>(row[to], 1 + distances_[next * width + to]);
        distances_[to * width + from] = row[to];
      }
    }
  }
}

}  // namespace decoder
