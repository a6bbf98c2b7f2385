"""This is the RAE classifier's objective (Li et al. 2013), with backpropagation through structure:

    J = α E_rec + (1 - α) E_reo + λ_L/2 |L - L0|² + λ_rec/2 |θ_rec|² + λ_reo/2 |θ_reo|²

E_rec is each language's mean of half the squared error at a node, and E_reo the mean cross-entropy.
Our λs are the paper's times the number of examples, so that they carry over to other sizes.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from moses_base.threads import ordered_map
from phrase_tables.rae.codebook import CodeBook, Indices, Vectors
from phrase_tables.rae.gradient import reconstruction_gradient
from phrase_tables.rae.model import Rae
from phrase_tables.rae.network import Network, Weights, greedy_forest
from phrase_tables.reordering.accuracy import cross_entropies
from phrase_tables.reordering.examples import Examples, Phrases
from phrase_tables.reordering.model import Neural

_BATCH = 512  # Examples whose nodes fit the processor's cache.


class Parameters(NamedTuple):
    """Parameters are views into one flat vector. The lists have an entry for each language."""

    words: list[Vectors]  # Only those that occur in the examples.
    weights: list[Weights]
    output: Vectors
    bias: Vectors


class _Side(NamedTuple):
    """A side is one language of a batch."""

    leaves: Indices  # Rows of Parameters.words.
    lengths: Indices
    rows: Indices  # The distinct ones,
    gather: csr_array  # and the matrix that sums the leaves of each.


def _side(phrases: Phrases, dtype: DTypeLike) -> _Side:
    rows, places = np.unique(phrases.words, return_inverse=True)
    gather = csr_array((np.ones(len(places), dtype), (places, np.arange(len(places)))))
    return _Side(phrases.words, phrases.lengths, rows, gather)


class Objective:
    """This is J over some examples. Each call builds the trees anew, and then holds them fixed."""

    def __init__(
        self,
        start: Neural,
        examples: Examples,
        chosen: Mapping[str, float],
        threads: int = 1,
        dtype: DTypeLike = np.float32,
    ) -> None:
        self._start, self._threads, self._dtype = start, threads, dtype
        self._alpha, self._size = chosen["alpha"], len(examples)
        self._rows: list[Indices] = []
        self.counts: list[Indices] = []
        sides = []
        for rae, side in zip(start.raes, (examples.source, examples.target), strict=True):
            found = rae.code_book.lookup(side.vocabulary)[side.words]
            rows, places, counts = np.unique(found, return_inverse=True, return_counts=True)
            self._rows.append(rows)
            self.counts.append(counts)
            sides.append(side._replace(words=places))
        self._nodes = [max(1, len(side.words) - len(side.lengths)) for side in sides]
        self._batches = [
            (
                [_side(side.part(at, at + _BATCH), dtype) for side in sides],
                examples.inverted[at:][:_BATCH],
            )
            for at in range(0, len(examples), _BATCH)
        ]
        arrays = [
            rae.code_book.vectors[rows] for rae, rows in zip(start.raes, self._rows, strict=True)
        ]
        arrays += [array for rae in start.raes for array in rae.network.weights]
        arrays += [start.output, np.array([start.bias])]
        self._shapes = [array.shape for array in arrays]
        self.start: Vectors = np.concatenate([array.ravel() for array in arrays], dtype=np.float64)
        self.penalty, self._centre = np.zeros_like(self.start), np.zeros_like(self.start)
        penalty, centre = self.views(self.penalty), self.views(self._centre)
        for number, rows in enumerate(self._rows):
            centre.words[number][:] = start.pretrained[number][rows]
            penalty.words[number][:] = chosen["lambda_words"]
            penalty.weights[number].encoder[:] = chosen["lambda_reconstruction"]
            penalty.weights[number].decoder[:] = chosen["lambda_reconstruction"]
        penalty.output[:] = chosen["lambda_reordering"]
        self.penalty /= self._size

    def views(self, point: Vectors) -> Parameters:
        """Return the parts of a flat vector."""
        pieces = np.split(point, np.cumsum([np.prod(shape) for shape in self._shapes])[:-1])
        arrays = [piece.reshape(shape) for piece, shape in zip(pieces, self._shapes, strict=True)]
        return Parameters(arrays[:2], [Weights(*arrays[2:6]), Weights(*arrays[6:10])], *arrays[10:])

    def classifier(self, point: Vectors) -> Neural:
        """Return the model with these parameters."""
        given = self.views(point.astype(np.float32))
        raes = []
        for side, rae in enumerate(self._start.raes):
            vectors = rae.code_book.vectors.copy()
            vectors[self._rows[side]] = given.words[side]
            network = rae.network.with_weights(given.weights[side])
            raes.append(Rae(CodeBook(rae.code_book.words, vectors), network))
        return replace(
            self._start, raes=tuple(raes), output=given.output, bias=float(given.bias[0])
        )

    def _batch(
        self,
        given: Parameters,
        networks: list[Network],
        sides: list[_Side],
        inverted: NDArray[np.bool_],
    ) -> tuple[float, Parameters]:
        leaves = [words[side.leaves] for words, side in zip(given.words, sides, strict=True)]
        encoded = list(map(greedy_forest, networks, leaves, (side.lengths for side in sides)))
        blocks = np.hstack(
            [nodes[trees.roots].reshape(len(inverted), -1) for trees, nodes in encoded]
        )
        odds = blocks @ given.output.ravel() + given.bias
        share = (1 - self._alpha) / self._size
        loss = share * float(cross_entropies(odds, inverted).sum())
        miss = share * (expit(odds) - inverted)
        slope = Parameters([], [], (miss @ blocks).reshape(given.output.shape), miss.sum())
        for number, (forest, nodes) in enumerate(encoded):
            at_nodes = np.zeros_like(nodes)
            at_nodes[forest.roots.reshape(-1, 2)] = miss[:, None, None] * given.output[number]
            weight = self._alpha / (2 * self._nodes[number])
            found = reconstruction_gradient(
                networks[number], forest, leaves[number], error_weight=weight, at_nodes=at_nodes
            )
            loss += weight * found.error
            slope.words.append(sides[number].gather @ found.leaves)
            slope.weights.append(found.weights)
        return loss, slope

    def __call__(self, point: Vectors) -> tuple[float, Vectors]:
        """Return J and its gradient."""
        given = self.views(point.astype(self._dtype))
        networks = [
            rae.network.with_weights(weights)
            for rae, weights in zip(self._start.raes, given.weights, strict=True)
        ]
        gradient = self.penalty * (point - self._centre)
        total, sums = float(gradient @ (point - self._centre)) / 2, self.views(gradient)
        results = ordered_map(
            lambda b: self._batch(given, networks, *b), self._batches, self._threads
        )
        for (sides, _), (loss, slope) in zip(self._batches, results, strict=True):
            total += loss
            sums.output[:] += slope.output
            sums.bias[:] += slope.bias
            for number, side in enumerate(sides):
                sums.words[number][side.rows] += slope.words[number]
                for array, part in zip(sums.weights[number], slope.weights[number], strict=True):
                    array += part
        return total, gradient
