// Aligned sentence pairs as sequences of operations (Durrani, Schmid and Fraser 2011). An n-gram
// model of these sequences is the operation sequence model. The names are those that Moses uses.
#pragma once

#include <string>
#include <vector>

#include "phrase_tables/native/extract.hh"

namespace tables {

class OperationWriter {
 public:
  // The arguments must outlive the writer, and the links must fit their sentences.
  OperationWriter(const Sentences& source, const Sentences& target, const Alignments& links);

  // One line for each pair of the range that has words on both sides.
  std::string Lines(size_t begin, size_t end) const;

 private:
  AlignedCorpus corpus_;
  // By source word: whether its one link in the corpus leads to a copy of it. Such words teach the
  // model how unknown words behave.
  std::vector<bool> is_copied_once_;
};

}  // namespace tables
