// Writing the scores of a table.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "moses_base/native/hash.hh"
#include "moses_base/native/numbers.hh"

namespace tables {

// Few values, such as ratios of small counts, make up most of a table, so their text is remembered.
class ScorePrinter {
 public:
  // Appends a space and the score.
  void Append(std::string& out, double score) {
    uint64_t bits;
    std::memcpy(&bits, &score, sizeof bits);
    auto& [known, text] = slots_[base::HashCombine(0, bits) % kSlots];
    if (known != score || text.empty()) {
      known = score;
      text.assign(1, ' ');
      base::AppendFloat(text, score);
    }
    out.append(text);
  }

 private:
  static constexpr size_t kSlots = 1024;
  std::vector<std::pair<double, std::string>> slots_{kSlots};
};

}  // namespace tables
