#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace decoder {

// Maps well-mixed 64-bit hashes to numbers. Clearing keeps the memory and takes no time.
class FlatMap {
 public:
  // The value of `key`, which becomes `value` if the key is new; and whether it was new.
  std::pair<uint32_t, bool> Insert(uint64_t key, uint32_t value) {
    Slot& slot = Locate(key);
    if (slot.epoch == epoch_) return {slot.value, false};
    slot = {key, value, epoch_};
    if (2 * ++size_ > slots_.size()) Grow();
    return {value, true};
  }

  void Clear() { ++epoch_, size_ = 0; }

 private:
  struct Slot {
    uint64_t key;
    uint32_t value, epoch;
  };

  Slot& Locate(uint64_t key) {
    size_t mask = slots_.size() - 1, at = key & mask;
    while (slots_[at].epoch == epoch_ && slots_[at].key != key) at = (at + 1) & mask;
    return slots_[at];
  }

  void Grow() {
    std::vector<Slot> old(4 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.epoch == epoch_) Locate(slot.key) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  size_t size_ = 0;
  uint32_t epoch_ = 1;
};

}  // namespace decoder
