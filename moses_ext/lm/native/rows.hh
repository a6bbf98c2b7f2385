// Counting n-grams as rows of a table.
//
// A row of an order-N model has N + 1 columns: the N - 1 words of the context, nearest first and
// padded with <s>; the predicted word; and the count. Column 0 is the row's pivot. Sorted rows
// form a tree of contexts, and all the contexts that a probability is interpolated from have the
// same pivot. So a range of pivots can be estimated without seeing any other.
#pragma once

#include <cstddef>
#include <cstdint>

#include "moses_ext/lm/native/tokens.hh"

namespace lmx {

struct Rows {
  const uint32_t* cells;
  size_t size;
  int order;

  const uint32_t* operator[](size_t row) const { return cells + row * (order + 1); }
  WordId Word(size_t row) const { return (*this)[row][order - 1]; }
  uint32_t Count(size_t row) const { return (*this)[row][order]; }
};

// Writes a row for each token whose pivot is in [first, last), at row next[pivot - first]++.
// `tokens` holds whole lines.
void ScatterRows(const WordId* tokens, size_t size, int order, WordId first, WordId last,
                 int64_t* next, uint32_t* cells);

// Sorts rows that are grouped by pivot, and merges equal ones. Returns how many are left.
size_t SortRows(uint32_t* cells, size_t size, int order);

}  // namespace lmx
