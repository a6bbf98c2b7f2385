#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "moses_base/native/hash.hh"

namespace base {

using WordId = uint32_t;
constexpr WordId kNoWord = ~WordId{0};

// Numbers strings from 0 in the order of their first appearance.
// Any number of threads may read while none adds.
class Vocabulary {
 public:
  WordId Add(std::string_view word) {
    uint64_t hash = HashBytes(word);
    Slot& slot = slots_[Locate(word, hash)];
    if (slot.id != kNoWord) return slot.id;
    WordId id = size();
    slot = {static_cast<uint32_t>(hash), id};
    text_.append(word);
    ends_.push_back(text_.size());
    if (2 * size() > slots_.size()) Grow();
    return id;
  }

  // kNoWord if absent.
  WordId Find(std::string_view word) const { return slots_[Locate(word, HashBytes(word))].id; }

  // Valid until the next Add.
  std::string_view operator[](WordId id) const {
    return {text_.data() + ends_[id], ends_[id + 1] - ends_[id]};
  }

  size_t size() const { return ends_.size() - 1; }

 private:
  struct Slot {
    uint32_t hash = 0;
    WordId id = kNoWord;
  };

  size_t Locate(std::string_view word, uint64_t hash) const {
    size_t mask = slots_.size() - 1;
    for (size_t at = static_cast<uint32_t>(hash) & mask;; at = (at + 1) & mask) {
      const Slot& slot = slots_[at];
      if (slot.id == kNoWord) return at;
      if (slot.hash == static_cast<uint32_t>(hash) && (*this)[slot.id] == word) return at;
    }
  }

  void Grow() {
    std::vector<Slot> grown(2 * slots_.size());
    size_t mask = grown.size() - 1;
    for (const Slot& slot : slots_) {
      if (slot.id == kNoWord) continue;
      size_t at = slot.hash & mask;
      while (grown[at].id != kNoWord) at = (at + 1) & mask;
      grown[at] = slot;
    }
    slots_.swap(grown);
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::string text_;
  std::vector<size_t> ends_{0};
};

}  // namespace base
