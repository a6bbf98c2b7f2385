#include <nanobind/stl/vector.h>

#include <algorithm>

#include "moses_base/native/python.hh"
#include "moses_ext/selection/native/growing_lm.hh"
#include "moses_ext/selection/native/unigram_methods.hh"

namespace selection {
namespace {

using base::Array;

// Keeps the arrays of a Python Corpus alive while C++ looks at them.
struct Text {
  Array<const WordId> tokens;
  Array<const int64_t> starts;

  explicit Text(nb::handle corpus)
      : tokens(nb::cast<Array<const WordId>>(corpus.attr("tokens"))),
        starts(nb::cast<Array<const int64_t>>(corpus.attr("starts"))) {}
  operator Corpus() const { return {tokens.data(), starts.data(), starts.size() - 1}; }
};

template <class T>
std::vector<T> ToVector(const Array<const T>& array) {
  return {array.data(), array.data() + array.size()};
}

// Runs `work` without the GIL, and hands the vector that it returns to NumPy.
template <class Work>
auto Computed(Work&& work) {
  return base::ToArray(base::WithoutGil(work));
}

void BindCorpus(nb::module_& m) {
  m.def("hash_lines", [](nb::handle corpus, size_t threads) {
    Text text(corpus);
    return Computed([&, lines = Corpus(text)] {
      std::vector<uint64_t> hashes(lines.lines);
      MeasureLines(lines, threads, hashes.data(), [](Line line, size_t) { return HashLine(line); });
      return hashes;
    });
  });
  m.def("take_lines", [](nb::handle corpus, Array<const int64_t> wanted) {
    Text text(corpus);
    return Computed([&, lines = Corpus(text)] {
      std::vector<WordId> tokens;
      for (size_t i = 0; i < wanted.size(); ++i) {
        if (static_cast<size_t>(wanted(i)) >= lines.lines) throw nb::index_error();
        tokens.insert(tokens.end(), lines[wanted(i)].begin(), lines[wanted(i)].end());
      }
      return tokens;
    });
  });
  m.def("count_words", [](nb::handle corpus, size_t words) {
    Text text(corpus);
    return Computed([&] {
      std::vector<int64_t> counts(words);
      for (size_t i = 0; i < text.tokens.size(); ++i) ++counts.at(text.tokens(i));
      return counts;
    });
  });
}

void BindGrowingLm(nb::module_& m) {
  nb::class_<GrowingLm>(m, "GrowingLm")
      .def("__init__",
           [](GrowingLm* self, int order, Array<const WordId> classes, size_t expected_tokens) {
             base::WithoutGil(
                 [&] { new (self) GrowingLm(order, ToVector(classes), expected_tokens); });
           })
      .def("add",
           [](GrowingLm& lm, nb::handle corpus) {
             Text text(corpus);
             base::WithoutGil([&] { lm.Add(text); });
           })
      .def("cross_entropies",
           [](const GrowingLm& lm, nb::handle corpus, double vocabulary_size, size_t threads) {
             Text text(corpus);
             return Computed([&] { return lm.CrossEntropies(text, vocabulary_size, threads); });
           })
      .def("probabilities",
           [](const GrowingLm& lm, nb::handle corpus, double vocabulary_size, bool closed) {
             Text text(corpus);
             return Computed([&] { return lm.Probabilities(text, vocabulary_size, closed); });
           });
}

void BindUnigramMethods(nb::module_& m) {
  m.def("removal_changes", [](nb::handle corpus, Array<const double> target,
                              Array<const double> counts, size_t threads) {
    Text pool(corpus);
    return Computed(
        [&] { return RemovalChanges(pool, target.data(), counts.data(), counts.size(), threads); });
  });
  m.def("cynical_order",
        [](nb::handle corpus, Array<const int64_t> candidates, Array<const double> target,
           double smoothing, Array<const int64_t> word_counts, int64_t lines, int64_t words) {
          Text pool(corpus);
          return Computed([&] {
            return CynicalOrder(pool, ToVector(candidates), target.data(), target.size(), smoothing,
                                {word_counts.data(), lines, words});
          });
        });
}

}  // namespace
}  // namespace selection

NB_MODULE(_native, m) {
  base::InitModule();
  selection::BindCorpus(m);
  selection::BindGrowingLm(m);
  selection::BindUnigramMethods(m);
}
