// What a moses.ini describes: models, their places in the feature vector, weights and limits.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "lm/virtual_interface.hh"
#include "moses_ext/decoder/native/tables/table_image.hh"
#include "phrase_tables/reordering/native/classifier.hh"

namespace decoder {

// KenLM gives base-10 logs; Moses's features are natural logs.
constexpr float kLn10 = 2.30258509299405f;
constexpr int kAbsent = -1;

struct LanguageModel {
  std::unique_ptr<lm::base::Model> kenlm;
};

struct TableFeature {
  std::shared_ptr<const TableImage> image;
  int offset;
  size_t limit;    // Translations kept for each source phrase; 0 keeps all.
  size_t backoff;  // Moses's decoding-graph-backoff; 0 for an alternative path.
};

struct ReorderingFeature {
  std::shared_ptr<const TableImage> image;
  int offset;
  bool hierarchical, backward, forward, by_target;
  std::array<int, 4> column;  // The score of each Orientation, within one direction.

  int columns() const { return 1 + *std::max_element(column.begin(), column.end()); }
};

struct LmFeature {
  std::shared_ptr<const LanguageModel> model;
  int offset;
};

struct Model {
  std::vector<TableFeature> tables;
  std::vector<ReorderingFeature> reorderings;
  std::vector<LmFeature> lms;
  int word_penalty = kAbsent, phrase_penalty = kAbsent, unknown_penalty = kAbsent;
  int distortion = kAbsent;
  std::shared_ptr<const reordering::Classifier> classifier;  // For ITG search only.
  int classifier_offset = kAbsent;
  std::vector<float> weights;

  float Weight(int offset) const { return offset == kAbsent ? 0 : weights[offset]; }
};

// The defaults live in settings.py.
struct Settings {
  int distortion_limit;  // Negative for none.
  size_t max_phrase_length, max_options;
  size_t stack_size;  // 0 for no limit.
  float beam;         // The log of Moses's beam-threshold.
  size_t pop_limit;   // 0 for stack search, else cube pruning.
  bool drop_unknown, exclusive_markup;
  size_t n_best;         // 0 for the best translation alone.
  bool distinct;         // Keep one derivation of each string.
  size_t n_best_factor;  // Look at this many times n_best derivations; 0 for no limit.
  size_t mbr_size;       // 0 to choose by model score.
  float mbr_scale;
  bool details;            // Report segments and word links.
  int span_limit;          // 0 for phrase-based search, else ITG search.
  size_t block_pop_limit;  // For ITG blocks, where `pop_limit` is for prefixes. 0 lifts both.
};

}  // namespace decoder
