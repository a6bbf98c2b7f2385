// This writes KenLM's binary files with KenLM's own code.
#pragma once

#include <string>

namespace lmx {

struct BinaryLayout {
  bool trie = false;      // Else probing hash tables.
  int quantize_bits = 0;  // For a trie; 0 keeps the floats.
  bool compress_pointers = false;
};

// `arpa` comes from moses_ext.lm.loading.loadable. A trie is sorted in files that start with
// `scratch_prefix`.
void WriteBinary(const std::string& arpa, const std::string& output,
                 const std::string& scratch_prefix, const BinaryLayout& layout);

}  // namespace lmx
