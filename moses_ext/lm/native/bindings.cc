#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cerrno>
#include <system_error>

#include "moses_base/native/python.hh"
#include "moses_ext/lm/native/binary.hh"
#include "moses_ext/lm/native/estimator.hh"
#include "moses_ext/lm/native/mixture.hh"

namespace lmx {
namespace {

using base::Array;
using base::ReleaseGil;
using base::Vocabulary;
using base::WithoutGil;
using Table = base::Matrix<const uint32_t>;

Rows AsRows(const Table& table) {
  return {table.data(), table.shape(0), static_cast<int>(table.shape(1)) - 1};
}

template <class Format>
nb::bytes Formatted(Format&& format) {
  return base::Bytes(WithoutGil(format).text());
}

// Other modules bind base::Vocabulary in their own way.
struct Words {
  Vocabulary ids = NewVocabulary();
};

void BindTokens(nb::module_& m) {
  nb::class_<NumberedBlock>(m, "NumberedBlock")
      .def("__init__", [](NumberedBlock* self, nb::bytes block) {
        std::string_view text = base::View(block);
        WithoutGil([&] { new (self) NumberedBlock(text); });
      });
  nb::class_<Words>(m, "Words")
      .def(nb::init<>())
      .def("__len__", [](const Words& words) { return words.ids.size(); })
      .def("renumber",
           [](Words& words, const NumberedBlock& block) {
             return base::ToArray(WithoutGil([&] { return block.Renumber(words.ids); }));
           })
      .def("find",
           [](const Words& words, const std::vector<std::string_view>& wanted) {
             std::vector<WordId> ids;
             for (std::string_view word : wanted) {
               WordId id = words.ids.Find(word);
               ids.push_back(id == base::kNoWord ? kUnknown : id);
             }
             return base::ToArray(std::move(ids));
           })
      .def("spell", [](const Words& words, Array<const WordId> ids) {
        std::vector<std::string_view> spelled;
        for (size_t i = 0; i < ids.size(); ++i) {
          if (ids(i) >= words.ids.size()) throw nb::index_error();
          spelled.push_back(words.ids[ids(i)]);
        }
        return spelled;
      });
}

void BindEstimation(nb::module_& m) {
  m.def(
      "scatter_rows",
      [](Array<const WordId> tokens, WordId first, Array<int64_t> next,
         base::Matrix<uint32_t> rows) {
        ScatterRows(tokens.data(), tokens.size(), rows.shape(1) - 1, first, first + next.size(),
                    next.data(), rows.data());
      },
      ReleaseGil());
  m.def(
      "sort_rows",
      [](base::Matrix<uint32_t> rows) {
        return SortRows(rows.data(), rows.shape(0), rows.shape(1) - 1);
      },
      ReleaseGil());
  nb::class_<Entries>(m, "Entries").def("__len__", [](const Entries& e) { return e.list.size(); });
  nb::class_<Estimator>(m, "Estimator")
      .def(
          "__init__",
          [](Estimator* self, const Words& words, Array<const int64_t> frequencies, int order,
             const std::vector<uint64_t>& prune) {
            new (self) Estimator(words.ids, frequencies.data(), order, prune);
          },
          nb::keep_alive<1, 2>())
      .def(
          "count", [](Estimator& e, Table rows) { e.Count(AsRows(rows)); }, ReleaseGil())
      .def("discount", &Estimator::Discount, ReleaseGil())
      .def(
          "store_backoffs", [](Estimator& e, Table rows) { e.StoreBackoffs(AsRows(rows)); },
          ReleaseGil())
      .def(
          "probabilities",
          [](Estimator& e, Table rows, int order) { return e.Probabilities(AsRows(rows), order); },
          ReleaseGil())
      .def("attach_backoffs", &Estimator::AttachBackoffs, ReleaseGil())
      .def("format",
           [](const Estimator& e, Table rows, const Entries& entries, size_t from, size_t to) {
             return Formatted([&] { return e.Format(AsRows(rows), entries, from, to); });
           })
      .def("format_unigrams",
           [](const Estimator& e, WordId from, WordId to) {
             return Formatted([&] { return e.FormatUnigrams(from, to); });
           })
      .def("size", &Estimator::size)
      .def("fell_back", [](const Estimator& e, int order) { return e.discounts(order).fallback; });
}

void BindModels(nb::module_& m) {
  m.def("write_binary", [](nb::bytes arpa, nb::bytes output, nb::bytes scratch_prefix, bool trie,
                           int quantize_bits, bool compress_pointers) {
    const std::string from(base::View(arpa)), to(base::View(output)),
        prefix(base::View(scratch_prefix));
    try {
      WithoutGil([&] { WriteBinary(from, to, prefix, {trie, quantize_bits, compress_pointers}); });
    } catch (const std::system_error& error) {
      errno = error.code().value();
      PyErr_SetFromErrno(PyExc_OSError);
      throw nb::python_error();
    }
  });
  nb::class_<Model>(m, "Model")
      .def("__init__",
           [](Model* self, nb::bytes path, bool list_words) {
             std::string name(base::View(path));
             WithoutGil([&] { new (self) Model(name, list_words); });
           })
      .def("score", [](const Model& model, nb::bytes block) {
        std::string_view text = base::View(block);
        TokenScores scores = WithoutGil([&] { return model.Score(text); });
        return nb::make_tuple(base::ToArray(std::move(scores.log10)),
                              base::ToArray(std::move(scores.unknown)));
      });
  nb::class_<Mixture>(m, "Mixture")
      .def(nb::init<std::vector<const Model*>>(), nb::keep_alive<1, 2>())
      .def("unknown_shares", &Mixture::unknown_shares)
      .def("add_ngrams",
           [](Mixture& mixture, nb::bytes block) { mixture.AddNgrams(base::View(block)); })
      .def("estimate", &Mixture::Estimate, ReleaseGil())
      .def("sizes", &Mixture::sizes)
      .def("format", [](const Mixture& mixture, int order, size_t from, size_t to) {
        return Formatted([&] { return mixture.Format(order, from, to); });
      });
}

}  // namespace
}  // namespace lmx

NB_MODULE(_native, m) {
  base::InitModule();
  lmx::BindTokens(m);
  lmx::BindEstimation(m);
  lmx::BindModels(m);
}
