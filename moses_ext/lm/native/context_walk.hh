// This walks the tree of contexts in sorted rows (see rows.hh), with Kneser-Ney's adjusted counts.
#pragma once

#include <cstdint>
#include <vector>

#include "moses_ext/lm/native/rows.hh"

namespace lmx {

struct Follower {
  WordId word;
  uint32_t count;        // Heafield et al. (2013), equation 1.
  uint32_t occurrences;  // The plain count, which pruning goes by.
};

// One thread's scratch space.
class ContextWalk {
 public:
  explicit ContextWalk(size_t words) : seen_(words) {}

  // Calls visit(length, row, followers) for each context of up to `longest` words, in sorted order
  // and before its extensions. The first `length` columns of row `row` spell it.
  template <class Visit>
  void Run(const Rows& rows, int longest, Visit&& visit) {
    Descend(rows, 0, rows.size, 1, longest, visit);
  }

 private:
  struct Seen {
    uint32_t place = 0;  // In `followers_`, if the word stands there.
    WordId extension = 0;
  };

  template <class Visit>
  void Descend(const Rows& rows, size_t from, size_t end, int length, int longest, Visit& visit) {
    for (size_t to; from < end; from = to) {
      WordId word = rows[from][length - 1];
      for (to = from + 1; to < end && rows[to][length - 1] == word;) ++to;
      bool leaf = length == rows.order - 1 || word == kBegin;
      followers_.clear();
      if (leaf) {
        for (size_t row = from; row < to; ++row) {
          followers_.push_back({rows.Word(row), rows.Count(row), rows.Count(row)});
        }
      } else if (to - from == 1) {
        followers_.push_back({rows.Word(from), 1, rows.Count(from)});
      } else {
        CountExtensions(rows, from, to, length);
      }
      visit(length, from, followers_);
      if (!leaf && length < longest) Descend(rows, from, to, length + 1, longest, visit);
    }
  }

  // For each follower, the number of different words that stand before the context with it.
  void CountExtensions(const Rows& rows, size_t from, size_t to, int length) {
    for (size_t row = from; row < to; ++row) {
      WordId word = rows.Word(row), extension = rows[row][length];
      Seen& seen = seen_[word];
      if (seen.place >= followers_.size() || followers_[seen.place].word != word) {
        seen.place = followers_.size();
        followers_.push_back({word, 1, rows.Count(row)});
      } else {
        followers_[seen.place].count += seen.extension != extension;
        followers_[seen.place].occurrences += rows.Count(row);
      }
      seen.extension = extension;
    }
  }

  std::vector<Seen> seen_;
  std::vector<Follower> followers_;
};

}  // namespace lmx
