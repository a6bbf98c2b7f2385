// The RAE's two layers (Koch 2015, section 6.1), applied to many rows at once.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "phrase_tables/rae/native/matrix.hh"
#include "phrase_tables/rae/native/squash.hh"

namespace rae {

enum class Activation { kIdentity, kTanh, kSigmoid };

template <class T>
struct Layer {
  Rows<T> matrix;  // Inputs by outputs.
  T* bias;
  Activation activation;

  void Forward(Rows<T> inputs, Rows<T> outputs) const {
    for (size_t row = 0; row < outputs.count; ++row) std::copy_n(bias, outputs.width, outputs[row]);
    Multiply(inputs, kPlain, matrix, kPlain, T{1}, outputs);
    if (activation == Activation::kIdentity) return;
    Squash(outputs.data, outputs.count * outputs.width, activation == Activation::kTanh ? 2 : 1);
  }

  // Turns a gradient at the `outputs` into that before the activation.
  void ThroughActivation(Rows<T> outputs, Rows<T> gradient) const {
    if (activation == Activation::kIdentity) return;
    for (size_t i = 0; i < outputs.count * outputs.width; ++i) {
      T y = outputs.data[i];
      gradient.data[i] *= activation == Activation::kTanh ? 1 - y * y : y * (1 - y);
    }
  }

  // For a layer that holds a gradient: adds that of these rows.
  void Accumulate(Rows<T> inputs, Rows<T> deltas) const {
    Multiply(inputs, kTransposed, deltas, kPlain, T{1}, matrix);
    for (size_t row = 0; row < deltas.count; ++row)
      AddScaled(bias, deltas[row], T{1}, deltas.width);
  }
};

template <class T>
struct Network {
  Layer<T> encoder, decoder;
  bool unfolding;  // Otherwise it is the standard RAE, which scales each parent to length 1.

  size_t dimension() const { return encoder.matrix.width; }

  // What a row of the encoder's output is divided by.
  T Length(const T* hidden) const {
    return unfolding ? 1 : std::max<T>(std::sqrt(Dot(hidden, hidden, dimension())), 1e-12);
  }

  // `hidden` and `parent` may be the same row.
  void Scale(const T* hidden, T* parent) const {
    T factor = 1 / Length(hidden);
    for (size_t i = 0; i < dimension(); ++i) parent[i] = factor * hidden[i];
  }
};

// The leaves of all sentences come first. Inner nodes follow in levels, each after its children.
struct Forest {
  size_t leaves = 0;
  std::vector<int64_t> children;    // Two for each inner node.
  std::vector<int64_t> level_ends;  // Counted in inner nodes.

  size_t inner() const { return children.size() / 2; }
  size_t LevelBegin(size_t level) const { return level == 0 ? 0 : level_ends[level - 1]; }
};

}  // namespace rae
