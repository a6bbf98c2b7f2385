#include "moses_ext/lm/native/rows.hh"

#include <algorithm>
#include <array>

namespace lmx {
namespace {

template <int kOrder>
size_t Sort(uint32_t* cells, size_t size) {
  using Row = std::array<uint32_t, kOrder + 1>;
  auto less = [](const Row& a, const Row& b) {
    // Two columns at a time. Counts are all 1 here, so comparing them too does no harm.
    for (int i = 1; i < kOrder; i += 2) {
      uint64_t x = uint64_t{a[i]} << 32 | a[i + 1], y = uint64_t{b[i]} << 32 | b[i + 1];
      if (x != y) return x < y;
    }
    return false;
  };
  Row *rows = reinterpret_cast<Row*>(cells), *end = rows + size, *kept = rows;
  for (Row *from = rows, *to; from < end; from = to) {
    to = std::find_if(from, end, [&](const Row& row) { return row[0] != (*from)[0]; });
    std::sort(from, to, less);
    for (Row *row = from, *next; row < to; row = next) {
      next = std::find_if(row + 1, to, [&](const Row& other) { return less(*row, other); });
      *kept = *row;
      (*kept++)[kOrder] = next - row;
    }
  }
  return kept - rows;
}

}  // namespace

void ScatterRows(const WordId* tokens, size_t size, int order, WordId first, WordId last,
                 int64_t* next, uint32_t* cells) {
  for (size_t at = 0, line = 0; at < size; ++at) {
    WordId pivot = at > line ? tokens[at - 1] : kBegin;
    if (pivot - first < last - first) {
      uint32_t* row = cells + next[pivot - first]++ * (order + 1);
      for (int back = 1; back < order; ++back) {
        *row++ = at >= line + back ? tokens[at - back] : kBegin;
      }
      row[0] = tokens[at];
      row[1] = 1;
    }
    if (tokens[at] == kEnd) line = at + 1;
  }
}

size_t SortRows(uint32_t* cells, size_t size, int order) {
  constexpr std::array kByOrder{Sort<2>, Sort<3>, Sort<4>, Sort<5>, Sort<kMaxOrder>};
  return kByOrder.at(order - 2)(cells, size);
}

}  // namespace lmx
