#include "moses_ext/lm/native/binary.hh"

#include "moses_ext/lm/native/load.hh"

namespace lmx {
namespace {

// Each of KenLM's models writes its file while it is constructed.
void Build(const char* arpa, const lm::ngram::Config& config, const BinaryLayout& layout) {
  if (!layout.trie) {
    lm::ngram::ProbingModel model(arpa, config);
  } else if (layout.quantize_bits && layout.compress_pointers) {
    lm::ngram::QuantArrayTrieModel model(arpa, config);
  } else if (layout.quantize_bits) {
    lm::ngram::QuantTrieModel model(arpa, config);
  } else if (layout.compress_pointers) {
    lm::ngram::ArrayTrieModel model(arpa, config);
  } else {
    lm::ngram::TrieModel model(arpa, config);
  }
}

}  // namespace

void WriteBinary(const std::string& arpa, const std::string& output,
                 const std::string& scratch_prefix, const BinaryLayout& layout) {
  lm::ngram::Config config;
  config.write_mmap = output.c_str();
  // With a mapped file, a full disk would be a crash instead of an error.
  config.write_method = lm::ngram::Config::WRITE_AFTER;
  config.temporary_directory_prefix = scratch_prefix;
  if (layout.quantize_bits) config.prob_bits = config.backoff_bits = layout.quantize_bits;
  RunKenLm(arpa, config, [&](const auto& chosen) { Build(arpa.c_str(), chosen, layout); });
}

}  // namespace lmx
