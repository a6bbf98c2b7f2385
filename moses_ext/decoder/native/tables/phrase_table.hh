// The interface of a source of translations: a stored table, or a mixture of others.
#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "moses_ext/decoder/include/moses_ext/feature.hh"
#include "moses_ext/decoder/native/arena.hh"

namespace decoder {

using namespace moses_ext;

// Moses's floor for the log of a score.
constexpr float kLowestScore = -100;

// LogScores is a view of floats that need not be aligned.
struct LogScores {
  const void* bytes = nullptr;

  explicit operator bool() const { return bytes != nullptr; }

  float operator[](size_t index) const {
    float score;
    std::memcpy(&score, static_cast<const char*>(bytes) + index * sizeof score, sizeof score);
    return score;
  }
};

// Factors are written as in the table's file.
struct TableEntry {
  std::string_view target;
  View<Link> links;
  LogScores scores;
  std::string_view sparse;  // Names and values, with spaces between them.
};

using Entries = std::vector<TableEntry>;

// A mixture reads its components through this, because their limits depend on the weights.
class OtherTables {
 public:
  // Returns the best entries of a table of the model, within its own limit and `limit`, if not 0.
  virtual Entries Best(size_t table, std::string_view source, size_t limit) const = 0;

 protected:
  ~OtherTables() = default;
};

// Any number of threads may use a table at once.
class PhraseTable {
 public:
  virtual ~PhraseTable() = default;

  // The entries point into the table or into `arena`.
  virtual Entries Find(std::string_view source, const OtherTables& others, Arena& arena) const = 0;

  // Lattices need to know whether a source phrase goes on. A mixture leaves both questions to its
  // components.
  virtual bool HasLonger(std::string_view /*source*/) const { return false; }
  virtual size_t max_source_length() const { return 0; }
};

}  // namespace decoder
