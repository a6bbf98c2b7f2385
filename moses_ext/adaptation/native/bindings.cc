#include "moses_base/native/python.hh"
#include "moses_ext/adaptation/native/entries.hh"
#include "moses_ext/adaptation/native/hmm.hh"

using namespace adaptation;

NB_MODULE(_native, m) {
  base::InitModule();
  m.def("parse_entries", [](const nb::bytes& block, size_t first_line, size_t score_count) {
    const std::string_view text = base::View(block);
    Columns found = base::WithoutGil([&] { return ParseEntries(text, first_line, score_count); });
    return nb::make_tuple(
        base::ToArray(std::move(found.source)), base::ToArray(std::move(found.target)),
        base::ToArray(std::move(found.source_length)),
        base::ToArray(std::move(found.target_length)), base::ToArray(std::move(found.scores)),
        base::ToArray(std::move(found.counts)));
  });
  m.def("rewrite_entries", [](const nb::bytes& block, base::Array<const int64_t> rows,
                              base::Matrix<const float> scores, bool invert) {
    if (scores.shape(0) != rows.size()) throw nb::value_error("each row needs its scores");
    const std::string_view text = base::View(block);
    return base::Bytes(base::WithoutGil([&] {
      return RewriteEntries(text, rows.data(), rows.size(), scores.data(), scores.shape(1), invert);
    }));
  });
  m.def("phrase_hashes", [](const nb::bytes& block, size_t max_length) {
    const std::string_view text = base::View(block);
    return base::ToArray(base::WithoutGil([&] { return PhraseHashes(text, max_length); }));
  });
  m.def("link_posteriors", [](base::Array<const int64_t> source_lengths,
                              base::Array<const int64_t> target_lengths,
                              base::Array<const float> emissions, base::Array<const float> unlinked,
                              bool predicts_source, size_t threads) {
    const Grids grids{source_lengths.data(), target_lengths.data(), source_lengths.size()};
    return base::ToArray(base::WithoutGil([&] {
      return LinkPosteriors(grids, emissions.data(), unlinked.data(), predicts_source, threads);
    }));
  });
}
