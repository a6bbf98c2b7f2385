"""The reconstruction error and its gradient, by backpropagation through structure."""

from typing import NamedTuple

import numpy as np

from phrase_tables.rae.codebook import Indices, Vectors
from phrase_tables.rae.forest import Forest
from phrase_tables.rae.network import (
    Encoded,
    Network,
    Weights,
    encode,
    lengths_of,
    pairs_of,
    through_activation,
)


class Noise(NamedTuple):
    """Factors for the leaves (input dropping) and the inner nodes (dropout), or None for 1."""

    leaves: Vectors | None = None
    inner: Vectors | None = None


class Gradient(NamedTuple):
    """`error` is a sum over `terms` reconstructed vectors."""

    error: float
    terms: int
    weights: Weights
    leaves: Vectors | None


class _Step(NamedTuple):
    """One application of the decoder to many vectors. Each gives two rows of `outputs`."""

    inputs: Vectors
    outputs: Vectors
    compared: Indices  # The rows that stand for a node to compare with.
    targets: Indices  # Those nodes.
    misses: Vectors  # How far each is off.
    continued: Indices  # The rows that the next step decodes further.


def _reconstruct(network: Network, forest: Forest, nodes: Vectors, targets: Vectors) -> list[_Step]:
    """Decode every inner node: to its children (equation 6.1), or down to its words (6.2)."""
    leaves = forest.leaf_count
    inputs, decoded = nodes[leaves:], np.arange(len(forest.children))
    steps = []
    while len(decoded):
        outputs = network.decode(inputs).reshape(-1, nodes.shape[1])
        children = forest.children[decoded].ravel()
        final = children < (leaves if network.variant == "unfolding" else len(nodes))
        compared, continued = np.flatnonzero(final), np.flatnonzero(~final)
        misses = outputs.take(compared, axis=0)
        misses -= targets.take(children[compared], axis=0)
        steps.append(_Step(inputs, outputs, compared, children[compared], misses, continued))
        inputs, decoded = outputs.take(continued, axis=0), children[continued] - leaves
    return steps


def _total(steps: list[_Step]) -> tuple[float, int]:
    error = sum(float(np.vdot(step.misses, step.misses)) for step in steps)
    return error, sum(len(step.misses) for step in steps)


def reconstruction_error(network: Network, forest: Forest, nodes: Vectors) -> tuple[float, int]:
    """The sum of squared errors, and the number of vectors that it is over."""
    return _total(_reconstruct(network, forest, nodes, nodes))


def _through_decoder(network: Network, steps: list[_Step], into: Weights) -> Vectors:
    """Add the decoder's share of half the gradient, and return that at the inner nodes."""
    at_inputs = np.empty_like(into.encoder[:0])
    for step in reversed(steps):
        at_outputs = np.empty_like(step.outputs)
        at_outputs[step.compared] = step.misses
        at_outputs[step.continued] = at_inputs
        delta = through_activation(network.decoder_activation, step.outputs, at_outputs)
        delta = delta.reshape(len(step.inputs), -1)
        into.decoder[:] += step.inputs.T @ delta
        into.decoder_bias[:] += np.ones(len(delta), delta.dtype) @ delta
        at_inputs = delta @ network.weights.decoder.T
    return at_inputs


def through_encoder(
    network: Network,
    forest: Forest,
    encoded: Encoded,
    at_nodes: Vectors,
    into: Weights,
    mask: Vectors | None = None,
) -> None:
    """Carry a gradient at any nodes down to the leaves, in place; add the encoder's to `into`."""
    at_inner = at_nodes[forest.leaf_count :]
    deltas = np.empty_like(at_inner)
    for level in reversed(list(forest.levels())):
        hidden = encoded.hidden[level]
        gradient = at_inner[level] if mask is None else at_inner[level] * mask[level]
        if network.variant == "standard":
            length = lengths_of(hidden)
            along = np.einsum("ij,ij->i", hidden, gradient)[:, None] / (length * length)
            gradient = (gradient - hidden * along) / length
        deltas[level] = through_activation(network.activation, hidden, gradient)
        at_children = deltas[level] @ network.weights.encoder.T
        at_nodes[forest.children[level].ravel()] += at_children.reshape(-1, at_nodes.shape[1])
    into.encoder[:] += pairs_of(encoded.nodes, forest.children).T @ deltas
    into.encoder_bias[:] += deltas.sum(axis=0)


def reconstruction_gradient(
    network: Network,
    forest: Forest,
    leaves: Vectors,
    noise: Noise | None = None,
    *,
    for_leaves: bool = False,
) -> Gradient:
    """The error of fixed trees, with its gradient at the weights and, if asked, at the leaves.

    Dropped inputs are encoded, but the whole words are what must be reconstructed.
    """
    noise = noise or Noise()
    inputs = leaves if noise.leaves is None else leaves * noise.leaves
    encoded = encode(network, forest, inputs, noise.inner)
    targets = encoded.nodes
    if noise.leaves is not None:
        targets = np.concatenate([leaves, targets[len(leaves) :]])
    steps = _reconstruct(network, forest, encoded.nodes, targets)

    halves = Weights(*map(np.zeros_like, network.weights))
    at_nodes = np.zeros_like(encoded.nodes)
    at_nodes[len(leaves) :] = _through_decoder(network, steps, halves)
    at_targets = np.zeros_like(encoded.nodes)
    if network.variant == "standard" or for_leaves:
        for step in steps:  # A node has one ancestor at each distance, so no target repeats.
            at_targets[step.targets] -= step.misses
        at_nodes[len(leaves) :] += at_targets[len(leaves) :]
    through_encoder(network, forest, encoded, at_nodes, halves, noise.inner)

    at_leaves = None
    if for_leaves:
        at_inputs = at_nodes[: len(leaves)] * (1 if noise.leaves is None else noise.leaves)
        at_leaves = 2 * (at_inputs + at_targets[: len(leaves)])
    return Gradient(*_total(steps), Weights(*(2 * half for half in halves)), at_leaves)
