// Two methods that ask how a line changes the in-domain text's likelihood under a unigram model.
// `target` holds each word's relative frequency in the in-domain text.
#pragma once

#include <cstdint>
#include <vector>

#include "moses_ext/selection/native/corpus.hh"

namespace selection {

// Klakow (2000): the change in log likelihood when a line is taken out of the whole pool, whose
// smoothed word counts are `counts`.
std::vector<double> RemovalChanges(const Corpus& pool, const double* target, const double* counts,
                                   size_t words, size_t threads);

// Axelrod (2017): again and again, the candidate that lowers the cross-entropy most.
// `smoothing` is added to each word's count.
std::vector<int64_t> CynicalOrder(const Corpus& pool, const std::vector<int64_t>& candidates,
                                  const double* target, size_t words, double smoothing,
                                  Quota quota);

}  // namespace selection
