#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "moses_base/native/python.hh"
#include "tuning/native/line_search.hh"
#include "tuning/native/optimisers.hh"

using namespace tuning;

namespace {

using Texts = std::vector<std::string>;

// The counts of every hypothesis against the references of its sentence, in one row each.
std::vector<int32_t> Statistics(const std::vector<Texts>& hypotheses,
                                const std::vector<Texts>& references, size_t threads) {
  std::vector<size_t> first{0};
  for (const Texts& list : hypotheses) first.push_back(first.back() + list.size());
  std::vector<int32_t> rows(first.back() * kStats);
  base::ParallelFor(hypotheses.size(), threads, [&](size_t s, size_t) {
    Ngrams united("");
    std::vector<int> lengths;
    for (const std::string& text : references.at(s)) {
      Ngrams reference(text);
      united.Unite(reference);
      lengths.push_back(reference.length());
    }
    std::sort(lengths.begin(), lengths.end());
    int32_t* row = rows.data() + first[s] * kStats;
    for (const std::string& text : hypotheses[s]) {
      Ngrams ngrams(text);
      Matches matches = ngrams.Match(united);
      int length = row[kLength] = ngrams.length();
      for (int n = 0; n < kOrder; ++n)
        row[n] = matches[n], row[kOrder + n] = std::max(0, length - n);
      // The closest length, and of two the shorter.
      row[kReferenceLength] = lengths.at(0);
      for (int other : lengths) {
        if (std::abs(other - length) < std::abs(row[kReferenceLength] - length)) {
          row[kReferenceLength] = other;
        }
      }
      row += kStats;
    }
  });
  return rows;
}

}  // namespace

NB_MODULE(_native, m) {
  base::InitModule();
  m.def("statistics", [](const std::vector<Texts>& hypotheses, const std::vector<Texts>& references,
                         size_t threads) {
    return base::ToArray(
        base::WithoutGil([&] { return Statistics(hypotheses, references, threads); }));
  });
  // The arrays are never converted: a temporary copy would not outlive the call.
  nb::class_<Lists>(m, "Lists")
      .def(
          "__init__",
          [](Lists* self, base::Matrix<const float> features, base::Matrix<const int32_t> stats,
             base::Array<const int64_t> offsets, double copy_penalty,
             base::Array<const int64_t> starts, base::Array<const int32_t> columns,
             base::Array<const float> values) {
            new (self) Lists{features.data(),    stats.data(),      offsets.data(),
                             offsets.size() - 1, features.shape(1), copy_penalty,
                             starts.data(),      columns.data(),    values.data()};
          },
          nb::arg().noconvert(), nb::arg().noconvert(), nb::arg().noconvert(), nb::arg(),
          nb::arg().noconvert(), nb::arg().noconvert(), nb::arg().noconvert(),
          nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>(),
          nb::keep_alive<1, 6>(), nb::keep_alive<1, 7>(), nb::keep_alive<1, 8>())
      .def("expect",
           [](const Lists& lists, const Vector& weights, size_t threads) {
             Expectation found = base::WithoutGil([&] { return Expect(lists, weights, threads); });
             return std::pair(base::ToArray(std::move(found.shares)), found.counts);
           })
      .def("gradient",
           [](const Lists& lists, base::Array<const double> shares, const Vector& slopes,
              size_t weights, size_t threads) {
             return base::WithoutGil([&] {
               return ExpectationGradient(lists, shares.data(), slopes, weights, threads);
             });
           })
      .def(
          "evaluate",
          [](const Lists& lists, const Vector& weights) { return lists.Evaluate(weights.data()); },
          base::ReleaseGil())
      .def(
          "line_search",
          [](const Lists& lists, base::Array<const float> scores, base::Array<const float> slopes) {
            LineSearch::Best best = LineSearch(lists).Run(scores.data(), slopes.data());
            return std::tuple(best.step, best.objective);
          })
      .def("climb", &Climb, base::ReleaseGil())
      .def("batch_mira", &BatchMira, base::ReleaseGil());
}
