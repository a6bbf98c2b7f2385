// The reconstruction error of fixed trees, and its gradient by backpropagation through structure.
#pragma once

#include <deque>
#include <numeric>

#include "moses_base/native/threads.hh"
#include "phrase_tables/rae/native/layers.hh"

namespace rae {

template <class T>
struct PassInput {
  Rows<T> leaves;
  Rows<T> leaf_mask, inner_mask;  // Optional factors, for input dropping and dropout.
};

// Call Encode, and then Reconstruct if more than the nodes is wanted. One pass a thread at a time.
template <class T>
class Pass {
 public:
  // `nodes` has room for the vector of every node.
  Pass(const Network<T>& network, const Forest& forest, PassInput<T> input, Rows<T> nodes)
      : network_(network), forest_(forest), input_(input), nodes_(nodes), d_(nodes.width) {}

  void Encode() {
    std::copy_n(input_.leaves.data, forest_.leaves * d_, nodes_.data);
    if (input_.leaf_mask) Mask(nodes_.data, input_.leaf_mask.data, forest_.leaves * d_);
    pairs_ = room_.pairs.Take(forest_.inner(), 2 * d_);
    hidden_ = room_.hidden.Take(forest_.inner(), d_);
    for (size_t level = 0; level < forest_.level_ends.size(); ++level) {
      size_t begin = forest_.LevelBegin(level), end = forest_.level_ends[level];
      for (size_t i = 2 * begin; i < 2 * end; ++i) {
        std::copy_n(nodes_[forest_.children[i]], d_, pairs_.Halves()[i]);
      }
      network_.encoder.Forward(pairs_.Slice(begin, end), hidden_.Slice(begin, end));
      for (size_t node = begin; node < end; ++node) {
        network_.Scale(hidden_[node], nodes_[forest_.leaves + node]);
        if (input_.inner_mask) Mask(nodes_[forest_.leaves + node], input_.inner_mask[node], d_);
      }
    }
  }

  // Decodes every inner node to its children (equation 6.1), or down to its words (6.2).
  // With `into`, it adds there the gradient of `weight` times the error, plus that of a loss whose
  // gradient at the nodes is `at_nodes`. The leaves' rows of `at_nodes` end as the whole gradient.
  void Reconstruct(const Network<T>* into, T weight, Rows<T> at_nodes) {
    at_targets_ = room_.targets.Take(nodes_.count, d_);
    std::fill_n(at_targets_.data, nodes_.count * d_, 0);
    // In groups, which bound what is kept for the backward steps.
    constexpr size_t kGroup = 512;
    for (size_t begin = 0; begin < forest_.inner(); begin += kGroup) {
      base::PollInterrupt();
      size_t end = std::min(begin + kGroup, forest_.inner());
      size_t depth = Decode(begin, end, 2 * weight);
      if (into)
        ThroughDecoder(depth, *into, at_nodes.Slice(forest_.leaves + begin, forest_.leaves + end));
    }
    if (!into) return;
    AddScaled(at_nodes[forest_.leaves], at_targets_[forest_.leaves], T{1}, forest_.inner() * d_);
    ThroughEncoder(*into, at_nodes);
    if (input_.leaf_mask) Mask(at_nodes.data, input_.leaf_mask.data, forest_.leaves * d_);
    AddScaled(at_nodes.data, at_targets_.data, T{1}, forest_.leaves * d_);
  }

  double error = 0;  // A sum of squares,
  size_t terms = 0;  // over this many vectors.

 private:
  // One application of the decoder to many vectors.
  struct Step {
    std::vector<size_t> decoded;    // The inner node that each input stands for.
    std::vector<size_t> continued;  // The halves of outputs that are the next step's inputs.
    Rows<T> inputs, outputs, at_outputs;
    Buffer<T> input_room, output_room, gradient_room;
  };

  // Kept for the thread's next pass: fresh pages would cost as much as the arithmetic.
  struct Room {
    Buffer<T> pairs, hidden, targets, carried;
    std::deque<Step> steps;
  };

  static void Mask(T* values, const T* factors, size_t size) {
    for (size_t i = 0; i < size; ++i) values[i] *= factors[i];
  }

  // Returns the number of steps. Leaves `slope` times each miss in their `at_outputs`.
  size_t Decode(size_t begin, size_t end, T slope) {
    if (room_.steps.empty()) room_.steps.emplace_back();
    room_.steps[0].decoded.resize(end - begin);
    std::iota(room_.steps[0].decoded.begin(), room_.steps[0].decoded.end(), begin);
    room_.steps[0].inputs = nodes_.Slice(forest_.leaves + begin, forest_.leaves + end);
    for (size_t depth = 1;; ++depth) {
      if (room_.steps.size() == depth) room_.steps.emplace_back();
      Step &step = room_.steps[depth - 1], &next = room_.steps[depth];
      step.outputs = step.output_room.Take(step.decoded.size(), 2 * d_);
      // A linear layer's gradient does not need its outputs, so it can take their place.
      bool linear = network_.decoder.activation == Activation::kIdentity;
      step.at_outputs =
          linear ? step.outputs : step.gradient_room.Take(step.decoded.size(), 2 * d_);
      network_.decoder.Forward(step.inputs, step.outputs);
      step.continued.clear();
      next.decoded.clear();
      for (size_t half = 0; half < 2 * step.decoded.size(); ++half) {
        size_t child = forest_.children[2 * step.decoded[half / 2] + half % 2];
        if (network_.unfolding && child >= forest_.leaves) {
          step.continued.push_back(half);
          next.decoded.push_back(child - forest_.leaves);
        } else {
          Compare(step.outputs.Halves()[half], child, slope, step.at_outputs.Halves()[half]);
        }
      }
      if (step.continued.empty()) return depth;
      next.inputs = next.input_room.Take(step.continued.size(), d_);
      for (size_t row = 0; row < step.continued.size(); ++row) {
        std::copy_n(step.outputs.Halves()[step.continued[row]], d_, next.inputs[row]);
      }
    }
  }

  // Dropped inputs are encoded, but the whole words are what must be reconstructed.
  void Compare(const T* output, size_t node, T slope, T* gradient) {
    const T* target = node < forest_.leaves ? input_.leaves[node] : nodes_[node];
    for (size_t i = 0; i < d_; ++i) gradient[i] = output[i] - target[i];
    error += Dot(gradient, gradient, d_);
    ++terms;
    for (size_t i = 0; i < d_; ++i) gradient[i] *= slope;
    AddScaled(at_targets_[node], gradient, T{-1}, d_);
  }

  void ThroughDecoder(size_t depth, const Network<T>& into, Rows<T> at_decoded) {
    Rows<T> carried;
    while (depth-- > 0) {
      Step& step = room_.steps[depth];
      for (size_t row = 0; row < step.continued.size(); ++row) {
        std::copy_n(carried[row], d_, step.at_outputs.Halves()[step.continued[row]]);
      }
      network_.decoder.ThroughActivation(step.outputs, step.at_outputs);
      into.decoder.Accumulate(step.inputs, step.at_outputs);
      carried = depth == 0 ? at_decoded : room_.carried.Take(step.inputs.count, d_);
      T keep = depth == 0;
      Multiply(step.at_outputs, kPlain, network_.decoder.matrix, kTransposed, keep, carried);
    }
  }

  void ThroughEncoder(const Network<T>& into, Rows<T> at_nodes) {
    Rows<T> deltas = at_nodes.Slice(forest_.leaves, at_nodes.count);
    for (size_t level = forest_.level_ends.size(); level-- > 0;) {
      size_t begin = forest_.LevelBegin(level), end = forest_.level_ends[level];
      for (size_t node = begin; node < end; ++node) {
        if (input_.inner_mask) Mask(deltas[node], input_.inner_mask[node], d_);
        if (network_.unfolding) continue;
        T scale = 1 / network_.Length(hidden_[node]);
        T along = Dot(hidden_[node], deltas[node], d_) * scale * scale;
        for (size_t i = 0; i < d_; ++i)
          deltas[node][i] = scale * (deltas[node][i] - along * hidden_[node][i]);
      }
      network_.encoder.ThroughActivation(hidden_.Slice(begin, end), deltas.Slice(begin, end));
      Rows<T> at_pairs = room_.carried.Take(end - begin, 2 * d_);
      Multiply(deltas.Slice(begin, end), kPlain, network_.encoder.matrix, kTransposed, T{0},
               at_pairs);
      for (size_t i = 2 * begin; i < 2 * end; ++i) {
        AddScaled(at_nodes[forest_.children[i]], at_pairs.Halves()[i - 2 * begin], T{1}, d_);
      }
    }
    into.encoder.Accumulate(pairs_, deltas);
  }

  const Network<T>& network_;
  const Forest& forest_;
  PassInput<T> input_;
  Rows<T> nodes_, pairs_, hidden_;
  Rows<T> at_targets_;  // The gradient at the nodes in their role as what is reconstructed.
  size_t d_;
  static inline thread_local Room room_;
};

}  // namespace rae
