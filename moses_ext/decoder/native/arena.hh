// Memory that is handed out piece by piece and freed all at once.
#pragma once

#include <algorithm>
#include <memory_resource>
#include <string_view>
#include <type_traits>

namespace decoder {

class Arena {
 public:
  void* Bytes(size_t count) { return memory_.allocate(count, kAlignment); }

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
  static constexpr size_t kAlignment = 8;

  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace decoder
