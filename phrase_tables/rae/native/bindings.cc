#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "moses_base/native/python.hh"
#include "phrase_tables/rae/native/greedy.hh"
#include "phrase_tables/rae/native/pass.hh"

namespace rae {
namespace {

using namespace nb::literals;

template <class T>
using Weights = std::tuple<base::Matrix<T>, base::Array<T>, base::Matrix<T>, base::Array<T>>;
template <class T>
using Optional = std::optional<base::Matrix<T>>;
// Whether it unfolds, and the activations of the encoder and the decoder.
using Kind = std::tuple<bool, std::string, std::string>;

void Require(bool condition) {
  if (!condition) throw nb::value_error("the arrays do not fit each other");
}

template <class T>
Rows<T> View(const base::Matrix<T>& array, size_t count, size_t width) {
  Require(array.shape(0) == count && array.shape(1) == width);
  return {array.data(), count, width};
}

template <class T>
Rows<T> View(const Optional<T>& array, size_t count, size_t width) {
  return array ? View(*array, count, width) : Rows<T>{};
}

template <class T>
Network<T> MakeNetwork(const Kind& kind, const Weights<T>& weights) {
  auto layer = [](const auto& matrix, const auto& bias, size_t inputs, size_t outputs,
                  const std::string& name) {
    Require(bias.size() == outputs);
    Activation activation = name == "tanh"      ? Activation::kTanh
                            : name == "sigmoid" ? Activation::kSigmoid
                                                : Activation::kIdentity;
    return Layer<T>{View(matrix, inputs, outputs), bias.data(), activation};
  };
  const auto& [encoder, encoder_bias, decoder, decoder_bias] = weights;
  size_t d = encoder_bias.size();
  return {layer(encoder, encoder_bias, 2 * d, d, std::get<1>(kind)),
          layer(decoder, decoder_bias, d, 2 * d, std::get<2>(kind)), std::get<0>(kind)};
}

Forest MakeForest(size_t leaves, const base::Matrix<int64_t>& children,
                  const std::vector<int64_t>& level_ends) {
  Forest forest{leaves, {children.data(), children.data() + children.size()}, level_ends};
  Require(forest.LevelBegin(level_ends.size()) * 2 == children.size());
  Require(std::is_sorted(level_ends.begin(), level_ends.end()));
  for (size_t level = 0; level < level_ends.size(); ++level) {
    size_t begin = forest.LevelBegin(level);
    for (size_t i = 2 * begin; i < 2 * static_cast<size_t>(level_ends[level]); ++i) {
      Require(static_cast<size_t>(forest.children.at(i)) < leaves + begin);
    }
  }
  return forest;
}

template <class T>
auto Greedy(const Kind& kind, const Weights<T>& weights, const std::vector<int64_t>& lengths,
            base::Matrix<T> nodes) {
  Network<T> network = MakeNetwork(kind, weights);
  size_t count = 0;
  for (int64_t length : lengths) {
    Require(length > 0);
    count += 2 * length - 1;
  }
  GreedyBuilder<T> builder(network, View(nodes, count, network.dimension()), lengths);
  Forest forest = base::WithoutGil([&] { return builder.Build(); });
  return nb::make_tuple(base::ToArray(std::move(forest.children)), forest.level_ends,
                        base::ToArray(builder.Roots()));
}

// Fills `nodes`. With `reconstruct` it returns the error and its number of terms, and with `into`
// and `at_nodes` it adds the gradient to them too.
template <class T>
std::tuple<double, size_t> Run(const Kind& kind, const Weights<T>& weights,
                               base::Matrix<int64_t> children, std::vector<int64_t> level_ends,
                               base::Matrix<T> leaves, base::Matrix<T> nodes, bool reconstruct,
                               Optional<T> leaf_mask, Optional<T> inner_mask,
                               std::optional<Weights<T>> into, Optional<T> at_nodes,
                               double weight) {
  Network<T> network = MakeNetwork(kind, weights),
             gradient = MakeNetwork(kind, into.value_or(weights));
  Forest forest = MakeForest(leaves.shape(0), children, level_ends);
  size_t d = network.dimension(), count = forest.leaves + forest.inner();
  Require(gradient.dimension() == d && into.has_value() == at_nodes.has_value());
  PassInput<T> input{View(leaves, forest.leaves, d), View(leaf_mask, forest.leaves, d),
                     View(inner_mask, forest.inner(), d)};
  Pass<T> pass(network, forest, input, View(nodes, count, d));
  Rows<T> at = View(at_nodes, count, d);
  nb::gil_scoped_release release;
  pass.Encode();
  if (reconstruct) pass.Reconstruct(into ? &gradient : nullptr, weight, at);
  return {pass.error, pass.terms};
}

template <class T>
void Bind(nb::module_& m, const char* blas_name) {
  nb::object table = nb::module_::import_("scipy.linalg.cython_blas").attr("__pyx_capi__");
  gemm<T> = reinterpret_cast<Gemm<T>>(nb::cast<nb::capsule>(table[blas_name]).data());
  // No conversion: results are written into the arguments, and the type picks the overload.
  m.def("greedy", &Greedy<T>, "kind"_a, "weights"_a.noconvert(), "lengths"_a,
        "nodes"_a.noconvert());
  m.def("run", &Run<T>, "kind"_a, "weights"_a.noconvert(), "children"_a, "level_ends"_a,
        "leaves"_a.noconvert(), "nodes"_a.noconvert(), "reconstruct"_a = false,
        "leaf_mask"_a = nb::none(), "inner_mask"_a = nb::none(), "into"_a.noconvert() = nb::none(),
        "at_nodes"_a.noconvert() = nb::none(), "weight"_a = 1.0);
}

}  // namespace
}  // namespace rae

NB_MODULE(_native, m) {
  base::InitModule();
  rae::Bind<float>(m, "sgemm");
  rae::Bind<double>(m, "dgemm");
}
