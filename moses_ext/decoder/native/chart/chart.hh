// Translation as ITG parsing (Wu 1997): CKY with cube pruning (Huang and Chiang 2007).
//
// Only the canonical tree of each order is built (see merges.hh): the part that comes second in the
// target never has the orientation of the whole. Straight merges from the first word on are the
// prefixes, which alone may pass the span limit.
#pragma once

#include <vector>

#include "moses_ext/decoder/native/chart/block_states.hh"
#include "moses_ext/decoder/native/chart/item.hh"
#include "moses_ext/decoder/native/features/distortion.hh"
#include "moses_ext/decoder/native/features/merges.hh"
#include "moses_ext/decoder/native/search/constraints.hh"
#include "moses_ext/decoder/native/search/stack.hh"

namespace decoder {

class Chart {
 public:
  Chart(const Model& model, const Settings& settings, const Input& input, const Sentence& sentence,
        MergeScorer& merges);

  // Returns the complete items, best first; they live as long as this object.
  std::vector<const Item*> Run();

 private:
  using Items = std::vector<const Item*>;  // Best first.

  struct Cell {
    Items any, not_straight, not_inverted;
  };

  // All merges of two lists, in the order of the target.
  struct Grid {
    const Items *left, *right;
  };

  struct Place {
    uint32_t grid, row, column;
  };

  enum Rule { kStraight, kInverted, kPrefix };

  Cell& At(int begin, int end) { return cells_[begin * width_ + end - begin - 1]; }
  void FillCell(Range range);
  Items Phrases(Range range);
  Items Merges(Rule rule, Range range);
  Item Merge(Rule rule, Range range, const Item& left, const Item& right);
  float Seam(const Item::End& before, const Item::End& after) const;
  int32_t View(const Item& item);
  void AppendWords(const Item& item);
  float Outlook(const Item& item, bool prefix) const;
  void Admit(Item item, bool prefix);

  const Model& model_;
  const Settings& settings_;
  const Sentence& sentence_;
  Constraints constraints_;
  Distortion distortion_;
  MergeScorer& merges_;
  int width_ = 1;  // The longest range with a cell.
  BlockStates states_;
  Arena items_;
  Stack<Item> stack_;
  std::vector<Cell> cells_;
  std::vector<Items> prefixes_;  // By their end.
  std::vector<Grid> grids_;
  std::vector<Item> candidates_;
  std::vector<Place> places_;                         // Of the candidates.
  std::vector<std::pair<float, uint32_t>> frontier_;  // A heap of candidates, by their totals.
  base::FlatMap<> reached_;
  std::vector<uint64_t> words_;
};

}  // namespace decoder
