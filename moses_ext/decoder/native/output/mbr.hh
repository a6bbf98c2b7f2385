// Choosing the translation that agrees most with the likely ones, instead of the likeliest.
// Each decision takes distinct candidates, best first, and returns the place of its choice.
#pragma once

#include "moses_ext/decoder/native/output/search_graph.hh"
#include "moses_ext/decoder/native/output/translation.hh"

namespace decoder {

// Returns sentence BLEU with one added to the counts above unigrams, as in Moses.
double SmoothedBleu(const std::array<double, 4>& matches, double length, double reference_length);

// This maximises the expected BLEU against the other candidates (Kumar and Byrne 2004).
size_t MinimumBayesRisk(const std::vector<Translation>& candidates, float scale);

// This maximises a linear gain of the n-grams' posteriors in the graph (Tromble et al. 2008).
size_t LatticeMbr(const std::vector<Translation>& candidates, const SearchGraph& graph,
                  const Settings& settings);

// This maximises BLEU against the n-grams' expected counts (DeNero, Chiang and Knight 2009).
size_t Consensus(const std::vector<Translation>& candidates, const SearchGraph& graph,
                 const Settings& settings);

}  // namespace decoder
