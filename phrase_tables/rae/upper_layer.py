"""An upper layer makes an RAE untied or deep (Koch 2015, sections 6.1.1.1 and 6.1.1.3).

It has its own dimension, and is trained after the RAE, on that RAE's trees. An untied layer takes
only the words from below, through weights of their own. A deep one takes every node from below
(equation 6.3). Either reconstructs what it took, and the two children of each inner node.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phrase_tables.rae.codebook import Vectors
from phrase_tables.rae.forest import Forest

_STEPS = 400
_RATE = 0.05


class LayerWeights(NamedTuple):
    """These are the parameters, or a gradient."""

    up: Vectors  # From the layer below.
    join: Vectors  # From the two children.
    bias: Vectors
    down: Vectors
    split: Vectors


class Batch(NamedTuple):
    """A batch has some trees, and the vectors that this layer takes from below."""

    forest: Forest
    below: Vectors  # These belong to the first nodes: to the words alone, or to all.


def encode(weights: LayerWeights, batch: Batch) -> Vectors:
    """Return the vector of every node."""
    forest, leaves = batch.forest, batch.forest.leaf_count
    nodes: Vectors = np.tile(weights.bias, (leaves + len(forest.children), 1))
    nodes[: len(batch.below)] += batch.below @ weights.up
    nodes[:leaves] = np.tanh(nodes[:leaves])
    inner = nodes[leaves:]
    for level in forest.levels():
        children = nodes[forest.children[level]].reshape(-1, len(weights.join))
        inner[level] = np.tanh(inner[level] + children @ weights.join)
    return nodes


def error_and_gradient(weights: LayerWeights, batch: Batch) -> tuple[float, LayerWeights]:
    """Return half the summed squared reconstruction error, and its gradient."""
    forest, leaves, taken = batch.forest, batch.forest.leaf_count, len(batch.below)
    nodes = encode(weights, batch)
    width = nodes.shape[1]
    children = nodes[forest.children].reshape(-1, 2 * width)
    down_error = nodes[:taken] @ weights.down - batch.below
    split_error = nodes[leaves:] @ weights.split - children

    signal = np.zeros_like(nodes)
    signal[:taken] += down_error @ weights.down.T
    signal[leaves:] += split_error @ weights.split.T
    signal[forest.children] -= split_error.reshape(-1, 2, width)  # A node has only one parent.
    slopes = 1 - nodes**2
    for level in reversed(list(forest.levels())):
        signal[leaves:][level] *= slopes[leaves:][level]
        to_children = signal[leaves:][level] @ weights.join.T
        signal[forest.children[level]] += to_children.reshape(-1, 2, width)
    signal[:leaves] *= slopes[:leaves]
    gradient = LayerWeights(
        up=batch.below.T @ signal[:taken],
        join=children.T @ signal[leaves:],
        bias=signal.sum(axis=0),
        down=nodes[:taken].T @ down_error,
        split=nodes[leaves:].T @ split_error,
    )
    return float((down_error**2).sum() + (split_error**2).sum()) / 2, gradient


def new_layer(below: int, width: int, chance: np.random.Generator) -> LayerWeights:
    """Return weights drawn uniformly within 1 / sqrt(fan-in) of 0."""

    def matrix(inputs: int, outputs: int) -> Vectors:
        limit = inputs**-0.5
        return chance.uniform(-limit, limit, (inputs, outputs)).astype(np.float32)

    up, join = matrix(below, width), matrix(2 * width, width)
    down, split = matrix(width, below), matrix(width, 2 * width)
    return LayerWeights(up, join, np.zeros(width, np.float32), down, split)


def train_layer(batches: Sequence[Batch], width: int, seed: int) -> LayerWeights:
    """Train a layer with Adagrad, on batches drawn at random."""
    chance = np.random.default_rng(seed)
    weights = new_layer(batches[0].below.shape[1], width, chance)
    squares = [np.full_like(array, 1e-8) for array in weights]
    for number in chance.integers(len(batches), size=_STEPS):
        _, gradient = error_and_gradient(weights, batches[number])
        for array, part, square in zip(weights, gradient, squares, strict=True):
            square += part**2
            array -= _RATE * part / np.sqrt(square)
    return weights
