// Memory that is handed out piece by piece and freed all at once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace decoder {

// std::pmr has the same, but its over-aligned blocks fragment the heap and slow the whole search.
class Arena {
 public:
  void* Bytes(size_t count) {
    size_t words = (count + kAlignment - 1) / kAlignment;
    if (words >= words_left_) AddPage(words);
    words_left_ -= words;
    return std::exchange(next_, next_ + words);
  }

  // The items are not initialised.
  template <class Item>
  Item* Array(size_t count) {
    static_assert(std::is_trivially_destructible_v<Item> && alignof(Item) <= kAlignment);
    return static_cast<Item*>(Bytes(count * sizeof(Item)));
  }

  template <class Item>
  Item* Keep(const Item& item) {
    return new (Array<Item>(1)) Item(item);
  }

  std::string_view KeepText(std::string_view text) {
    char* copy = Array<char>(text.size());
    std::copy(text.begin(), text.end(), copy);
    return {copy, text.size()};
  }

 private:
  static constexpr size_t kAlignment = sizeof(uint64_t);
  // Most phrases have few options, so the pages start small.
  static constexpr size_t kFirstPageWords = 64, kMostDoublings = 7;

  void AddPage(size_t words) {
    words_left_ = words + (kFirstPageWords << std::min(pages_.size(), kMostDoublings));
    next_ = pages_.emplace_back(std::unique_ptr<uint64_t[]>(new uint64_t[words_left_])).get();
  }

  std::vector<std::unique_ptr<uint64_t[]>> pages_;
  uint64_t* next_ = nullptr;
  size_t words_left_ = 0;
};

}  // namespace decoder
