#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "moses_base/native/python.hh"
#include "moses_ext/decoder/native/translator.hh"
#include "moses_ext/lm/native/load.hh"

using namespace decoder;
using namespace nb::literals;

namespace {

// Gathers the index while Python writes the runs of the blocks, in order.
struct ImageIndex {
  std::vector<IndexEntry> entries;
  size_t runs_bytes = 0, max_source_length = 0;

  nb::bytes Append(const EncodedBlock& block) {
    for (auto [hash, offset] : block.index) entries.emplace_back(hash, runs_bytes + offset);
    runs_bytes += block.runs.size();
    max_source_length = std::max(max_source_length, block.max_source_length);
    return base::Bytes(block.runs);
  }

  nb::bytes Sorted() {
    base::WithoutGil([&] { std::sort(entries.begin(), entries.end()); });
    return nb::bytes(entries.data(), entries.size() * sizeof(IndexEntry));
  }
};

nb::tuple ToPython(const Translation& translation, size_t shown_features) {
  nb::tuple features = nb::steal<nb::tuple>(PyTuple_New(shown_features));
  for (size_t i = 0; i < shown_features; ++i) {
    PyTuple_SET_ITEM(features.ptr(), i, PyFloat_FromDouble(translation.features[i]));
  }
  return nb::make_tuple(translation.text, features, translation.score, translation.links,
                        translation.segments);
}

void BindTables(nb::module_& m) {
  nb::class_<PhraseFilter>(m, "PhraseFilter")
      .def(nb::init<const std::vector<std::string>&, size_t>(), base::ReleaseGil());
  nb::class_<EncodedBlock>(m, "EncodedBlock");
  m.def(
      "encode_block",
      [](nb::bytes block, size_t first_line, size_t scores, bool has_target,
         const PhraseFilter* filter) {
        std::string_view text = base::View(block);
        return base::WithoutGil(
            [&] { return EncodeBlock(text, first_line, {scores, has_target}, filter); });
      },
      "block"_a, "first_line"_a, "scores"_a, "has_target"_a, "phrases"_a.none());
  nb::class_<ImageIndex>(m, "ImageIndex")
      .def(nb::init<>())
      .def("append", &ImageIndex::Append)
      .def("sorted", &ImageIndex::Sorted)
      .def_ro("max_source_length", &ImageIndex::max_source_length);
  nb::class_<TableImage>(m, "TableImage").def(nb::init<int, size_t, size_t, size_t, size_t>());
}

void BindModel(nb::module_& m) {
  nb::class_<LanguageModel>(m, "DecoderLm")
      .def("__init__", [](LanguageModel* self, nb::bytes path) {
        std::string name(base::View(path));
        new (self) LanguageModel{base::WithoutGil([&] { return lmx::LoadKenLm(name); })};
      });
  nb::class_<Model>(m, "Model")
      .def(nb::init<>())
      .def("add_table",
           [](Model& model, std::shared_ptr<TableImage> image, int offset, size_t limit,
              size_t backoff) { model.tables.push_back({image, offset, limit, backoff}); })
      .def("add_reordering",
           [](Model& model, std::shared_ptr<TableImage> image, int offset, bool hierarchical,
              bool backward, bool forward, bool by_target, std::array<int, 4> column) {
             model.reorderings.push_back(
                 {image, offset, hierarchical, backward, forward, by_target, column});
           })
      .def("add_lm", [](Model& model, std::shared_ptr<LanguageModel> lm,
                        int offset) { model.lms.push_back({lm, offset}); })
      .def("set_classifier",
           [](Model& model, std::shared_ptr<reordering::Classifier> classifier, int offset) {
             model.classifier = classifier, model.classifier_offset = offset;
           })
      .def_rw("word_penalty", &Model::word_penalty)
      .def_rw("phrase_penalty", &Model::phrase_penalty)
      .def_rw("unknown_penalty", &Model::unknown_penalty)
      .def_rw("distortion", &Model::distortion)
      .def_rw("weights", &Model::weights);
  nb::class_<Settings>(m, "Settings")
      .def(nb::init<int, size_t, size_t, size_t, float, size_t, bool, bool, size_t, bool, size_t,
                    size_t, float, bool, int, size_t>(),
           "distortion_limit"_a, "max_phrase_length"_a, "max_options"_a, "stack_size"_a, "beam"_a,
           "pop_limit"_a, "drop_unknown"_a, "exclusive_markup"_a, "n_best"_a, "distinct"_a,
           "n_best_factor"_a, "mbr_size"_a, "mbr_scale"_a, "details"_a, "span_limit"_a,
           "block_pop_limit"_a);
}

}  // namespace

NB_MODULE(_native, m) {
  base::InitModule();
  BindTables(m);
  BindModel(m);
  nb::class_<Translator>(m, "Translator")
      .def(nb::init<Model, Settings>())
      .def("translate",
           [](const Translator& translator, std::string text, decltype(Input::forced) forced,
              decltype(Input::walls) walls, decltype(Input::zones) zones, size_t shown_features) {
             Input input{std::move(text), std::move(forced), std::move(walls), std::move(zones)};
             Result result = base::WithoutGil([&] { return translator.Translate(input); });
             nb::list n_best;
             for (const Translation& entry : result.n_best)
               n_best.append(ToPython(entry, shown_features));
             return nb::make_tuple(ToPython(result.best, shown_features), n_best);
           });
}
