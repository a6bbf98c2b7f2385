// These helpers build the bytes of a binary file. They mirror the readers of bytes.hh.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace binary {

template <class T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
void Put(std::string& out, T value) {
  out.append(BytesOf(value));
}

// Writes the number of items, and then the items of a vector or a string.
template <class Count, class Items>
void PutVector(std::string& out, const Items& items) {
  Put<Count>(out, items.size());
  for (auto item : items) Put(out, item);
}

// Bits that fill each byte from its low end.
class BitString {
 public:
  // Appends the low `count` bits of a value, the lowest first.
  void Append(uint64_t value, size_t count) {
    for (size_t bit = 0; bit < count; ++bit, ++size_) {
      if (size_ % 8 == 0) bytes_.push_back(0);
      bytes_.back() |= (value >> bit & 1) << size_ % 8;
    }
  }
  void PadTo(size_t size) {
    while (size_ < size) Append(0, 1);
  }
  void PadToMultipleOf(size_t bits) { PadTo((size_ + bits - 1) / bits * bits); }

  size_t size() const { return size_; }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  size_t size_ = 0;
};

}  // namespace binary
