// One input as Python has parsed it. Its words have their factors as a Phrase has them.
#pragma once

#include <string>
#include <tuple>
#include <vector>

namespace decoder {

struct Input {
  // A translation from markup: begin, end, target and probability.
  using Forced = std::tuple<int, int, std::string, float>;
  // An arc has a word, or none, the number of nodes that it advances, and its input scores.
  using Arc = std::tuple<std::string, int, std::vector<float>>;

  std::string text;  // Words with single spaces between them. A lattice has none.
  std::vector<Forced> forced;
  std::vector<int> walls;  // Each stands before the word of that position.
  std::vector<std::pair<int, int>> zones;
  std::vector<int> placeholders;  // These words must be linked to exactly one target word.

  std::vector<std::vector<Arc>> lattice;  // The arcs that leave each node but the last.
  bool is_confusion_network;
};

}  // namespace decoder
