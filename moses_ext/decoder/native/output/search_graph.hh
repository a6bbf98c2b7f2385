// The part of a finished search that leads to a complete translation.
#pragma once

#include <string>
#include <vector>

#include "moses_ext/decoder/native/search/hypothesis.hh"

namespace decoder {

struct SearchGraph {
  // A node is a hypothesis that recombination kept. Node 0 is the empty translation.
  struct Node {
    const Hypothesis* winner;
    int covered;
    float rest;         // The best score from here to the end.
    int best_arc = -1;  // The arc that starts that way.
  };

  // An arc is a hypothesis, kept or not, that leads from one node to a later one.
  struct Arc {
    int from, to;
    const Hypothesis* hypothesis;

    float score() const { return hypothesis->score - hypothesis->previous->score; }
  };

  // The search must have kept the alternatives of its hypotheses.
  SearchGraph(const std::vector<const Hypothesis*>& complete, int words);

  bool IsFinal(int node) const { return nodes[node].covered == nodes.back().covered; }

  // Returns the lines of Moses's -output-search-graph, without the sentence's number.
  std::string Print() const;

  std::vector<Node> nodes;  // By the words that they cover.
  std::vector<Arc> arcs;    // By the node that they lead to, with its winner first.
};

}  // namespace decoder
