#pragma once

#include <cstdint>
#include <vector>

namespace reordering {

// Maps well-mixed hashes to values. Pointers last until the next Insert.
template <class Value>
class HashTable {
 public:
  const Value* Find(uint64_t key) const {
    const Slot& slot = slots_[Locate(key | 1)];
    return slot.key ? &slot.value : nullptr;
  }

  void Insert(uint64_t key, Value value) {
    slots_[Locate(key | 1)] = {key | 1, value};
    if (2 * ++size_ <= slots_.size()) return;
    std::vector<Slot> old(4 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.key) slots_[Locate(slot.key)] = slot;
    }
  }

 private:
  struct Slot {
    uint64_t key = 0;  // Odd once it is taken.
    Value value{};
  };

  size_t Locate(uint64_t key) const {
    size_t mask = slots_.size() - 1, at = (key >> 1) & mask;
    while (slots_[at].key && slots_[at].key != key) at = (at + 1) & mask;
    return at;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  size_t size_ = 0;
};

}  // namespace reordering
