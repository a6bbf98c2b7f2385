#pragma once

#include <cstdint>

namespace decoder {

// A feature also implements this if Moses merges hypotheses by something else than their states.
class MosesMerging {
 public:
  // Returns a hash of what Moses compares, for hypotheses that cover the same words.
  virtual uint64_t MosesKey(const void* state) const = 0;

 protected:
  ~MosesMerging() = default;
};

}  // namespace decoder
