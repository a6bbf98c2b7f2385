// The project's one hash table for keys that are hashes themselves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace base {

// A FlatMap maps well-mixed 64-bit hashes to values. Any number of threads may read while none
// inserts.
template <class Value = uint32_t>
class FlatMap {
 public:
  // Returns the value of `key`, which becomes `value` if the key is new, and whether it was new.
  std::pair<Value, bool> Insert(uint64_t key, Value value) {
    Slot& slot = slots_[Locate(key)];
    if (slot.epoch == epoch_) return {slot.value, false};
    slot = {key, value, epoch_};
    if (2 * ++size_ > slots_.size()) Grow();
    return {value, true};
  }

  // Returns null for an absent key. The pointer is valid until the next Insert.
  const Value* Find(uint64_t key) const {
    const Slot& slot = slots_[Locate(key)];
    return slot.epoch == epoch_ ? &slot.value : nullptr;
  }

  size_t size() const { return size_; }

  // Clearing keeps the memory and takes constant time.
  void Clear() {
    ++epoch_;
    size_ = 0;
  }

 private:
  struct Slot {
    uint64_t key;
    Value value;
    uint32_t epoch;  // The slot is taken if this equals the map's epoch.
  };

  size_t Locate(uint64_t key) const {
    size_t at = key & mask_;
    while (slots_[at].epoch == epoch_ && slots_[at].key != key) at = (at + 1) & mask_;
    return at;
  }

  void Grow() {
    std::vector<Slot> old(kGrowth * slots_.size());
    old.swap(slots_);
    mask_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.epoch == epoch_) slots_[Locate(slot.key)] = slot;
    }
  }

  static constexpr size_t kFirstSlots = 1024, kGrowth = 4;

  std::vector<Slot> slots_ = std::vector<Slot>(kFirstSlots);
  size_t mask_ = kFirstSlots - 1;
  size_t size_ = 0;
  uint32_t epoch_ = 1;
};

}  // namespace base
