"""These functions give the reconstruction error (Koch 2015, 6.1 and 6.2) and its gradient."""

from typing import NamedTuple

import numpy as np

from phrase_tables.rae import _native
from phrase_tables.rae.codebook import Vectors
from phrase_tables.rae.forest import Forest
from phrase_tables.rae.network import Network, Weights, room_for_nodes


class Noise(NamedTuple):
    """Noise multiplies the leaves (input dropping) and the inner nodes (dropout). None is 1."""

    leaves: Vectors | None = None
    inner: Vectors | None = None


class Gradient(NamedTuple):
    """`error` is a sum of squares over `terms` reconstructed vectors."""

    error: float
    terms: int
    weights: Weights
    leaves: Vectors


def reconstruction_error(network: Network, forest: Forest, leaves: Vectors) -> tuple[float, int]:
    """Return the sum of squared errors, and the number of vectors that it is over."""
    nodes = room_for_nodes(leaves, len(forest.lengths))
    trees = forest.children, forest.level_ends
    return _native.run(network.kind, network.weights, *trees, leaves, nodes, reconstruct=True)


def reconstruction_gradient(
    network: Network,
    forest: Forest,
    leaves: Vectors,
    noise: Noise | None = None,
    *,
    error_weight: float = 1.0,
    at_nodes: Vectors | None = None,
) -> Gradient:
    """Return the error of fixed trees, and the gradient of `error_weight` times it.

    A model that builds on the nodes gives its own loss's gradient as `at_nodes`, a row for each
    node. That is carried down too, and added.
    """
    noise = noise or Noise()
    nodes = room_for_nodes(leaves, len(forest.lengths))
    at_nodes = np.zeros_like(nodes) if at_nodes is None else at_nodes.astype(nodes.dtype, order="C")
    weights = Weights(*map(np.zeros_like, network.weights))
    error, terms = _native.run(
        network.kind,
        network.weights,
        forest.children,
        forest.level_ends,
        leaves,
        nodes,
        reconstruct=True,
        leaf_mask=noise.leaves,
        inner_mask=noise.inner,
        into=weights,
        at_nodes=at_nodes,
        weight=error_weight,
    )
    return Gradient(error, terms, weights, at_nodes[: len(leaves)])
