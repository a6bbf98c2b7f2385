"""The network's two layers, and encoding along given or greedy trees (Koch 2015, section 6.1).

Vectors are rows, and every function works on all the sentences of a batch at once.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from phrase_tables.rae.codebook import Indices, Vectors
from phrase_tables.rae.forest import Forest
from phrase_tables.rae.settings import TrainingSettings

_LEAST_LENGTH = 1e-12


class Weights(NamedTuple):
    """The parameters, or a gradient. With dimension d, the encoder is 2d by d."""

    encoder: Vectors
    encoder_bias: Vectors
    decoder: Vectors
    decoder_bias: Vectors


def activate(activation: str, inputs: Vectors) -> Vectors:
    """The activation function, applied in place."""
    if activation == "tanh":
        np.tanh(inputs, out=inputs)
    elif activation == "sigmoid":
        expit(inputs, out=inputs)
    return inputs


def through_activation(activation: str, outputs: Vectors, gradient: Vectors) -> Vectors:
    """The gradient at the activation's inputs, from that at its outputs."""
    if activation == "identity":
        return gradient
    return gradient * (1 - outputs * outputs if activation == "tanh" else outputs * (1 - outputs))


def lengths_of(vectors: Vectors) -> Vectors:
    """The Euclidean length of each row, as a column that is safe to divide by."""
    squares: Vectors = np.einsum("ij,ij->i", vectors, vectors)
    return np.maximum(np.sqrt(squares), _LEAST_LENGTH)[:, None]


@dataclass(frozen=True)
class Network:
    """An RAE without its words. The standard variant scales each parent to length 1."""

    weights: Weights
    variant: str
    activation: str
    linear_decoder: bool

    @property
    def decoder_activation(self) -> str:
        """The activation of the decoding layer."""
        return "identity" if self.linear_decoder else self.activation

    def with_weights(self, weights: Weights) -> "Network":
        """The same network with other parameters."""
        return replace(self, weights=weights)

    def hidden(self, pairs: Vectors) -> Vectors:
        """The encoding layer's output for rows of [left; right] (equation 6.4)."""
        inputs = pairs @ self.weights.encoder
        inputs += self.weights.encoder_bias
        return activate(self.activation, inputs)

    def parents(self, hidden: Vectors) -> Vectors:
        """The vectors of phrases, from the encoding layer's output."""
        return hidden / lengths_of(hidden) if self.variant == "standard" else hidden

    def decode(self, parents: Vectors) -> Vectors:
        """Rows of the reconstructed [left; right]."""
        inputs = parents @ self.weights.decoder
        inputs += self.weights.decoder_bias
        return activate(self.decoder_activation, inputs)


def new_network(dimension: int, settings: TrainingSettings, chance: np.random.Generator) -> Network:
    """Weights drawn uniformly within 1 / sqrt(fan-in) of 0 (equation 6.60), and biases of 0."""

    def layer(inputs: int, outputs: int) -> tuple[Vectors, Vectors]:
        matrix = chance.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs)
        return matrix.astype(np.float32), np.zeros(outputs, np.float32)

    weights = Weights(*layer(2 * dimension, dimension), *layer(dimension, 2 * dimension))
    return Network(weights, settings.variant, settings.activation, settings.linear_decoder)


def pairs_of(nodes: Vectors, children: Indices) -> Vectors:
    """Rows of [left; right]."""
    return nodes.take(children, axis=0).reshape(len(children), 2 * nodes.shape[1])


class Encoded(NamedTuple):
    """A forward pass."""

    nodes: Vectors  # The leaves, and then the inner nodes.
    hidden: Vectors  # Of the inner nodes, before scaling and dropout.


def encode(
    network: Network, forest: Forest, leaves: Vectors, mask: Vectors | None = None
) -> Encoded:
    """The vector of every node. `mask` has a row of factors for each inner node, for dropout."""
    hidden = np.empty((len(forest.children), leaves.shape[1]), leaves.dtype)
    nodes = np.concatenate([leaves, hidden])
    inner = nodes[len(leaves) :]
    for level in forest.levels():
        hidden[level] = network.hidden(pairs_of(nodes, forest.children[level]))
        inner[level] = network.parents(hidden[level])
        if mask is not None:
            inner[level] *= mask[level]
    return Encoded(nodes, hidden)


def greedy_forest(network: Network, leaves: Vectors, lengths: Indices) -> tuple[Forest, Vectors]:
    """Trees that always join the neighbours which reconstruct best (algorithm 2), and their nodes.

    `leaves` has the words of all sentences, none of them empty. Each step joins one pair in every
    sentence that is not finished. A block of words is known by the position of its first word.
    """
    count = len(leaves)
    starts = np.cumsum(lengths) - lengths
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    column = np.arange(count) - starts[sentence]
    node = np.arange(count)  # The root of each block.
    before = np.where(column > 0, node - 1, -1)
    after = np.where(column < lengths[sentence] - 1, node + 1, -1)
    nodes = np.concatenate([leaves, np.empty_like(leaves[len(lengths) :])])
    joined = np.empty_like(leaves)  # What each block and the next would become.
    errors = np.full((len(lengths), lengths.max()), np.inf, leaves.dtype)

    def try_joining(blocks: Indices) -> None:
        pairs = pairs_of(nodes, np.stack([node[blocks], node[after[blocks]]], axis=1))
        joined[blocks] = parents = network.parents(network.hidden(pairs))
        pairs -= network.decode(parents)
        # Finite whatever the weights are, so that only a block with a neighbour is chosen.
        error = np.fmin(np.einsum("ij,ij->i", pairs, pairs), np.finfo(errors.dtype).max)
        errors[sentence[blocks], column[blocks]] = error

    try_joining(np.flatnonzero(after >= 0))
    children = np.empty((count - len(lengths), 2), np.intp)
    level_ends = [0]
    for step in range(1, lengths.max()):
        active = np.flatnonzero(lengths > step)
        left = starts[active] + errors[active].argmin(axis=1)
        right = after[left]
        made = np.arange(level_ends[-1], level_ends[-1] + len(active))
        level_ends.append(level_ends[-1] + len(active))
        children[made, 0], children[made, 1] = node[left], node[right]
        node[left] = count + made
        nodes[count + made] = joined[left]
        errors[active, column[left]] = errors[active, column[right]] = np.inf
        after[left] = after[right]
        inside = left[after[left] >= 0]
        before[after[inside]] = inside
        try_joining(np.concatenate([before[left[before[left] >= 0]], inside]))
    return Forest(lengths, children, level_ends[1:], node[starts]), nodes
