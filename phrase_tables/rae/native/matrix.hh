// Row-major matrices, multiplied by the BLAS that SciPy ships.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

namespace rae {

template <class T>
using Gemm = void (*)(const char*, const char*, const int*, const int*, const int*, const T*,
                      const T*, const int*, const T*, const int*, const T*, T*, const int*);

// Fortran's sgemm or dgemm. Set when the module is loaded.
template <class T>
inline Gemm<T> gemm = nullptr;

// A view of rows that lie next to each other.
template <class T>
struct Rows {
  T* data = nullptr;
  size_t count = 0, width = 0;

  T* operator[](size_t row) const { return data + row * width; }
  explicit operator bool() const { return data != nullptr; }
  Rows Slice(size_t begin, size_t end) const { return {(*this)[begin], end - begin, width}; }
  // Each row of [left; right] as two rows.
  Rows Halves() const { return {data, 2 * count, width / 2}; }
};

// Room for rows, kept between uses. Its content is undefined after Take.
template <class T>
class Buffer {
 public:
  Rows<T> Take(size_t count, size_t width) {
    if (count * width > capacity_) {
      capacity_ = std::max(count * width, capacity_ + capacity_ / 2);
      data_.reset(new T[capacity_]);
    }
    return {data_.get(), count, width};
  }

 private:
  std::unique_ptr<T[]> data_;
  size_t capacity_ = 0;
};

enum Form : char { kPlain = 'N', kTransposed = 'T' };

// c = a b + keep c, where a and b may be transposed first.
template <class T>
void Multiply(Rows<T> a, Form of_a, Rows<T> b, Form of_b, T keep, Rows<T> c) {
  int rows = c.count, columns = c.width, a_width = a.width, b_width = b.width;
  int inner = of_a == kPlain ? a.width : a.count;
  const char forms[] = {of_b, of_a};
  T one = 1;
  if (rows == 0 || inner == 0) return;
  // Fortran sees the transpose of each, so the factors change places.
  gemm<T>(&forms[0], &forms[1], &columns, &rows, &inner, &one, b.data, &b_width, a.data, &a_width,
          &keep, c.data, &columns);
}

// With eight sums, which the compiler may vectorise without changing the result.
template <class T>
T Dot(const T* a, const T* b, size_t size) {
  T sums[8] = {};
  size_t i = 0;
  for (; i + 8 <= size; i += 8) {
    for (size_t k = 0; k < 8; ++k) sums[k] += a[i + k] * b[i + k];
  }
  for (; i < size; ++i) sums[0] += a[i] * b[i];
  return ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

// to += factor * from
template <class T>
void AddScaled(T* __restrict to, const T* __restrict from, T factor, size_t size) {
  for (size_t i = 0; i < size; ++i) to[i] += factor * from[i];
}

}  // namespace rae
