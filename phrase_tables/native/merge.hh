// Combining sorted tables in one pass.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "phrase_tables/native/entry.hh"
#include "phrase_tables/native/score_printer.hh"

namespace tables {

// Checks the lines of a table as they pass, and notes whether they are in Moses's order.
class OrderWatch {
 public:
  // With `probabilities`, all lines must have the same number of scores, from 0 to 1 or e.
  explicit OrderWatch(bool probabilities) : probabilities_(probabilities) {}
  void Add(std::string_view block, size_t first_line);

  bool sorted = true;
  size_t score_count = 0;       // Of the first entry; 0 if there is none.
  std::set<size_t> indicators;  // The columns in which some line has the score e.

  // Whether the scores are those of a reordering table: no line has links, and the orientations of
  // each direction sum to 1. Equal scores prove nothing if a phrase table can have as many.
  bool HasOrientations() const {
    return all_are_orientations_ && (has_uneven_scores_ || (score_count != 2 && score_count != 4));
  }

 private:
  bool all_are_orientations_ = true, has_uneven_scores_ = false;
  bool probabilities_;
  std::string key_, last_key_;
};

// The entries of a whole table, in Moses's order.
std::string SortTable(std::string_view text);

struct MergeOptions {
  std::vector<double> weights;  // One for each table; they sum to 1.
  bool fill_up;                 // Take the scores of the first table that has the pair.
  bool provenance;              // Add a score for each later table: 1/e for the pairs it gave.
  bool skip_missing;            // Interpolate only between the tables that have the pair.
  std::set<size_t> indicators;  // These columns come from the first table that has the pair.
};

// The tables must have passed an OrderWatch, and agree in their number of scores.
class TableMerger {
 public:
  explicit TableMerger(MergeOptions options);

  // The table whose next block is needed, or nothing when all is merged.
  std::optional<size_t> Hungry() const;
  // Takes that block, or an empty one at the table's end, and returns the lines that it settles.
  std::string Feed(size_t table, std::string_view block);

  size_t repeats() const { return repeats_; }  // Later lines for a pair within one table.

 private:
  struct Line {
    std::string key, rest;
    std::vector<double> scores;
  };
  struct Input {
    std::deque<Line> lines;
    std::string last_key;
    bool ended = false;
  };

  bool MergeNext(std::string& out);

  MergeOptions options_;
  std::vector<Input> inputs_;
  size_t repeats_ = 0;
  ScorePrinter printer_;
  std::vector<double> own_scores_;
};

}  // namespace tables
