// Phrase pairs that are consistent with the word links (Koehn et al. 2003), as Moses extracts them.
#pragma once

#include <cstdint>
#include <vector>

#include "phrase_tables/native/alignments.hh"
#include "phrase_tables/native/sentences.hh"

namespace tables {

enum Orientation : uint8_t { kMonotone, kSwap, kDiscontinuous, kOrientations };

// One occurrence of a phrase pair. It points into the corpus, which keeps it to 16 bytes.
struct Instance {
  uint32_t pair;
  uint32_t target_counts;  // An index into Statistics::targets, once the phrase is counted.
  uint16_t source_start, target_start;
  uint8_t source_length, target_length;
  Orientation previous, next;  // Word-based, towards the neighbours in the target.
};

struct AlignedCorpus {
  const Sentences& source;
  const Sentences& target;
  const Alignments& links;

  Words Source(const Instance& at) const {
    return source[at.pair].Slice(at.source_start, at.source_length);
  }
  Words Target(const Instance& at) const {
    return target[at.pair].Slice(at.target_start, at.target_length);
  }

  // A bucket's instances point all over the corpus. This fetches the words of those after `at`.
  void PrefetchAfter(const std::vector<Instance>& all, const Instance& at, bool both_sides) const {
    constexpr int kAhead = 8;
    if (all.data() + all.size() - &at <= 2 * kAhead) return;
    const Instance &near = (&at)[kAhead], &far = (&at)[2 * kAhead];
    target.PrefetchBounds(far.pair);
    __builtin_prefetch(Target(near).data);
    if (!both_sides) return;
    source.PrefetchBounds(far.pair);
    __builtin_prefetch(Source(near).data);
  }
};

// Appends the instances of one sentence pair. `max_length` is at most 255.
void Extract(const AlignedCorpus& corpus, size_t pair, int max_length, std::vector<Instance>& out);

}  // namespace tables
