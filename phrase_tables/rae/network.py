"""The network has two layers, and encodes along given or greedy trees (Koch 2015, section 6.1).

Vectors are rows, and every function works on all the sentences of a batch at once. The arrays of
a call are C-ordered, and all float32 or all float64.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from phrase_tables.rae import _native
from phrase_tables.rae.codebook import Indices, Vectors
from phrase_tables.rae.forest import Forest
from phrase_tables.rae.settings import TrainingSettings


class Weights(NamedTuple):
    """These are the parameters, or a gradient. With dimension d, the encoder is 2d by d."""

    encoder: Vectors
    encoder_bias: Vectors
    decoder: Vectors
    decoder_bias: Vectors


@dataclass(frozen=True)
class Network:
    """This is an RAE without its words. The standard variant scales parents to length 1."""

    weights: Weights
    variant: str
    activation: str
    linear_decoder: bool

    @property
    def kind(self) -> tuple[bool, str, str]:
        """This says whether it unfolds, and the activations of the encoder and the decoder."""
        decoding = "identity" if self.linear_decoder else self.activation
        return self.variant == "unfolding", self.activation, decoding

    def with_weights(self, weights: Weights) -> "Network":
        """Return the same network with other parameters."""
        return replace(self, weights=weights)


def new_network(dimension: int, settings: TrainingSettings, chance: np.random.Generator) -> Network:
    """Draw the weights uniformly within 1 / sqrt(fan-in) of 0 (equation 6.60). Biases are 0."""

    def layer(inputs: int, outputs: int) -> tuple[Vectors, Vectors]:
        matrix = chance.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs)
        return matrix.astype(np.float32), np.zeros(outputs, np.float32)

    weights = Weights(*layer(2 * dimension, dimension), *layer(dimension, 2 * dimension))
    return Network(weights, settings.variant, settings.activation, settings.linear_decoder)


def room_for_nodes(leaves: Vectors, sentences: int) -> Vectors:
    """Return an empty row for each node of the trees over these leaves."""
    return np.empty((2 * len(leaves) - sentences, leaves.shape[1]), leaves.dtype)


def encode(network: Network, forest: Forest, leaves: Vectors) -> Vectors:
    """Return the vector of every node (equation 6.4)."""
    nodes = room_for_nodes(leaves, len(forest.lengths))
    _native.run(network.kind, network.weights, forest.children, forest.level_ends, leaves, nodes)
    return nodes


def greedy_forest(network: Network, leaves: Vectors, lengths: Indices) -> tuple[Forest, Vectors]:
    """Return trees that join the neighbours which reconstruct best (algorithm 2), with nodes.

    `leaves` has the words of all sentences, none of which may be empty.
    """
    nodes = room_for_nodes(leaves, len(lengths))
    nodes[: len(leaves)] = leaves
    children, ends, roots = _native.greedy(network.kind, network.weights, lengths.tolist(), nodes)
    return Forest(lengths, children.reshape(-1, 2), ends, roots), nodes
