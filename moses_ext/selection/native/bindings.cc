#include <nanobind/stl/vector.h>

#include <algorithm>

#include "moses_base/native/python.hh"
#include "moses_ext/selection/native/greedy.hh"
#include "moses_ext/selection/native/growing_lm.hh"
#include "moses_ext/selection/native/line_features.hh"
#include "moses_ext/selection/native/paraphrase_counts.hh"
#include "moses_ext/selection/native/scoring_lm.hh"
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

void BindModels(nb::module_& m) {
  m.def("cross_entropies", [](int order, Array<const WordId> classes, nb::handle training,
                              double vocabulary_size, nb::handle scored, size_t threads) {
    Text known(training), text(scored);
    return Computed([&] {
      return ScoringLm(order, ToVector(classes), known, vocabulary_size)
          .CrossEntropies(text, threads);
    });
  });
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

void BindFeatures(nb::module_& m) {
  m.def("count_features", [](nb::handle corpus, size_t words, size_t size) {
    Text text(corpus);
    return Computed([&] { return FeatureTable{words, size}.Count(text); });
  });
  m.def("sum_features",
        [](nb::handle corpus, Array<const float> values, size_t words, bool pairs, size_t threads) {
          Text text(corpus);
          return Computed([&] {
            return FeatureTable{words, values.size()}.Sum(text, values.data(), pairs, threads);
          });
        });
}

void BindParaphrases(nb::module_& m) {
  auto listed = [](std::vector<std::vector<float>> counts) {
    std::vector<Array<float>> arrays;
    for (std::vector<float>& order : counts) arrays.push_back(base::ToArray(std::move(order)));
    return arrays;
  };
  m.def("count_paraphrased", [=](const NgramIndex& index, nb::handle corpus, nb::handle sources,
                                 nb::handle targets, Array<const double> probability) {
    Text text(corpus), from(sources), to(targets);
    return listed(base::WithoutGil(
        [&] { return CountParaphrased(index, text, {from, to, probability.data()}); }));
  });
  m.def("count_in_phrases", [=](const NgramIndex& index, nb::handle corpus) {
    Text phrases(corpus);
    return listed(base::WithoutGil([&] { return CountInPhrases(index, phrases); }));
  });
}

void BindExpectedGain(nb::module_& m) {
  auto view = [](const BigVector<NgramId>& (NgramIndex::*get)(int) const) {
    return [get](const NgramIndex& index, int order) {
      const BigVector<NgramId>& ids = (index.*get)(order);
      return Array<const NgramId>(ids.data(), {ids.size()});
    };
  };
  nb::class_<NgramIndex>(m, "NgramIndex")
      .def("__init__",
           [](NgramIndex* self, nb::handle corpus, size_t words, bool searchable, size_t threads) {
             Text text(corpus);
             base::WithoutGil([&] { new (self) NgramIndex(text, words, searchable, threads); });
           })
      .def("size", &NgramIndex::size)
      .def("prefixes", view(&NgramIndex::prefixes), nb::rv_policy::reference_internal)
      .def("suffixes", view(&NgramIndex::suffixes), nb::rv_policy::reference_internal)
      .def("count",
           [](const NgramIndex& index, int order, size_t first_line, Array<const float> weights) {
             return Computed(
                 [&] { return index.Count(order, first_line, weights.data(), weights.size()); });
           });
  m.def("greedy_order", [](const NgramIndex& index, const std::vector<Array<const float>>& expected,
                           Array<const int64_t> word_counts, int64_t lines, int64_t words,
                           size_t most, size_t threads) {
    ByOrder<const float*> by_order{};
    for (int n = 1; n <= NgramIndex::kOrder; ++n) by_order[n] = expected.at(n - 1).data();
    return Computed([&] {
      return GreedyOrder(index, by_order, word_counts.size(), {word_counts.data(), lines, words},
                         most, threads);
    });
  });
}

}  // namespace
}  // namespace selection

NB_MODULE(_native, m) {
  base::InitModule();
  selection::BindCorpus(m);
  selection::BindModels(m);
  selection::BindUnigramMethods(m);
  selection::BindFeatures(m);
  selection::BindExpectedGain(m);
  selection::BindParaphrases(m);
}
