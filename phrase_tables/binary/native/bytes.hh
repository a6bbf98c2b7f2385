// Checked access to a binary file. Whatever lies outside the file is reported as damage.
// Numbers are little-endian and `size_t` has 64 bits, as on the machines that Moses runs on.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "moses_base/native/errors.hh"
#include "moses_base/native/vocabulary.hh"

namespace binary {

[[noreturn]] inline void Damaged() {
  throw base::InputError("the binarised table is cut off or damaged; copy or make it again");
}

inline void Require(bool condition) {
  if (!condition) Damaged();
}

class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

// Numbers in a file, which need not be aligned.
template <class T>
struct Numbers {
  std::string_view bytes;

  size_t size() const { return bytes.size() / sizeof(T); }
  T operator[](size_t index) const {
    Require(index < size());
    T value;
    std::memcpy(&value, bytes.data() + index * sizeof(T), sizeof(T));
    return value;
  }
};

class Cursor {
 public:
  explicit Cursor(std::string_view bytes, uint64_t offset = 0) : rest_(bytes) { Take(offset); }

  std::string_view Take(uint64_t count, size_t item_bytes = 1) {
    Require(count <= rest_.size() / item_bytes);
    std::string_view taken = rest_.substr(0, count * item_bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <class T>
  Numbers<T> TakeNumbers(uint64_t count) {
    return {Take(count, sizeof(T))};
  }
  template <class T>
  T Read() {
    return TakeNumbers<T>(1)[0];
  }
  // Reads a count, and then as many numbers.
  template <class Count, class T>
  Numbers<T> ReadVector() {
    return TakeNumbers<T>(Read<Count>());
  }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

// Returns `count` bits, at most 64, from a position. The low bit of a byte comes first.
uint64_t ReadBits(std::string_view bytes, uint64_t position, size_t count);

// Returns the first index below `size` for which `is_before` is false, by binary search.
template <class Predicate>
size_t PartitionPoint(size_t size, Predicate&& is_before) {
  size_t low = 0;
  for (size_t high = size; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// A text file in which each line has a number and a text, such as a vocabulary.
class NumberedTexts {
 public:
  enum Order { kNumberFirst, kTextFirst };
  static constexpr uint64_t kAbsent = ~uint64_t{0};

  // The numbers must run from `first` on without a gap, in any order. A cut leaves gaps.
  NumberedTexts(const std::string& path, Order order, char separator, uint64_t first);

  std::string_view operator[](uint64_t number) const {
    Require(number - first_ < texts_.size());
    return texts_[number - first_];
  }
  uint64_t Find(std::string_view text) const {
    base::WordId id = index_.Find(text);
    return id == base::kNoWord ? kAbsent : numbers_[id];
  }
  void List(std::string& lines) const {
    for (std::string_view text : texts_) lines.append(text).push_back('\n');
  }

 private:
  MappedFile file_;
  uint64_t first_;
  std::vector<std::string_view> texts_;
  base::Vocabulary index_;
  std::vector<uint64_t> numbers_;  // By the ids of index_.
};

// Returns the number after `key` in a file whose lines have a key and a number.
uint64_t ReadSetting(const MappedFile& file, std::string_view key);

}  // namespace binary
