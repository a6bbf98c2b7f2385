// A view of moses_ext.selection.corpus.Corpus.
#pragma once

#include <cstddef>
#include <cstdint>

#include "moses_base/native/hash.hh"
#include "moses_base/native/threads.hh"
#include "moses_ext/lm/native/tokens.hh"

namespace selection {

using base::WordId;
using lmx::kBegin;
using lmx::kEnd;
using lmx::kUnknown;

// The words of a line, and its </s>.
struct Line {
  const WordId *first, *last;

  const WordId* begin() const { return first; }
  const WordId* end() const { return last; }
  size_t size() const { return last - first; }
  WordId operator[](size_t i) const { return first[i]; }
};

struct Corpus {
  const WordId* tokens;
  const int64_t* starts;  // One more than there are lines.
  size_t lines;

  Line operator[](size_t line) const { return {tokens + starts[line], tokens + starts[line + 1]}; }
  size_t size() const { return starts[lines]; }
};

// How much of a ranking will be used: as far as it takes to reach both numbers.
struct Quota {
  const int64_t* word_counts;  // By line. A line's tokens may be other units than words.
  int64_t lines, words;

  void Take(size_t line) { --lines, words -= word_counts[line]; }
  bool Met() const { return lines <= 0 && words <= 0; }
};

// Sets out[i] = measure(line i, worker) on threads.
template <class T, class Measure>
void MeasureLines(const Corpus& corpus, size_t threads, T* out, Measure&& measure) {
  base::ParallelRanges(corpus.lines, 512, threads, [&](size_t from, size_t to, size_t worker) {
    for (size_t line = from; line < to; ++line) out[line] = measure(corpus[line], worker);
  });
}

inline uint64_t HashLine(Line line) {
  uint64_t hash = 0;
  for (WordId word : line) hash = base::HashCombine(hash, word);
  return hash;
}

}  // namespace selection
