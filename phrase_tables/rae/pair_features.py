"""These features tell whether two sentences are paraphrases (Socher et al. 2011)."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from scipy.spatial.distance import cdist

from phrase_tables.rae.codebook import Vectors
from phrase_tables.rae.model import Rae

Pair = tuple[list[str], list[str]]

GRID = 15  # Socher et al.'s side of the pooled matrix.
POOLED = GRID * GRID  # The features end with this many.

_DIGIT = re.compile(r"\d")


def dynamic_pool(matrix: Vectors, size: int = GRID) -> Vectors:
    """Return the minimum of each region of a square grid. A smaller matrix is stretched first."""
    for axis in (0, 1):
        starts = np.arange(size) * matrix.shape[axis] // size
        matrix = np.minimum.reduceat(matrix, starts, axis=axis)
    return matrix


def _shares(one: Sequence[str], other: Sequence[str], n: int) -> list[float]:
    """Return the lesser and the greater share of its n-grams that one sequence has in the other."""
    first, second = (Counter(zip(*(s[i:] for i in range(n)), strict=False)) for s in (one, other))
    shared = (first & second).total()
    return sorted(shared / max(grams.total(), 1) for grams in (first, second))


def surface_features(one: list[str], other: list[str]) -> list[float]:
    """Return the symmetric features that need no RAE: numbers, lengths, and shared parts."""
    first, second = ({word for word in words if _DIGIT.search(word)} for words in (one, other))
    short, long = sorted((len(one), len(other)))
    return [
        first == second,
        bool(first & second),
        first < second or second < first,
        np.log(short),
        short / long,
        np.log1p(long - short),
        np.log1p(len(set(one) ^ set(other))),
        *(share for n in (1, 2, 3, 4) for share in _shares(one, other, n)),
        *_shares(" ".join(one), " ".join(other), 3),
        Levenshtein.normalized_distance(one, other),
        LCSseq.normalized_similarity(one, other),
    ]


def _node_features(one: Vectors, other: Vectors) -> list[Vectors]:
    """Return for both orders how well words, phrases and roots match, and the pooled grid."""
    distances = cdist(one, other)
    words = (len(one) + 1) // 2, (len(other) + 1) // 2
    nearest = [distances.min(axis=1), distances.min(axis=0)]
    of_words = sorted(near[:n].mean() for near, n in zip(nearest, words, strict=True))
    of_phrases = sorted(
        near[min(n, len(near) - 1) :].mean() for near, n in zip(nearest, words, strict=True)
    )
    summary = [*of_words, *of_phrases, distances[-1, -1]]
    pooled = dynamic_pool(distances)
    pooled = (pooled - pooled.mean()) / (pooled.std() or 1)
    return [np.concatenate([summary, grid.ravel()]) for grid in (pooled, pooled.T)]


def pair_features(rae: Rae | None, pairs: Sequence[Pair]) -> Vectors:
    """Return an array by pair, order of the sentences, and feature. No sentence may be empty."""
    surface = np.array([[surface_features(*pair)] * 2 for pair in pairs], dtype=np.float64)
    if rae is None:
        return surface
    forest, nodes = rae.encode([sentence for pair in pairs for sentence in pair])
    vectors = [nodes[rows] for rows in forest.nodes_by_sentence()]
    matched = [_node_features(*two) for two in zip(vectors[::2], vectors[1::2], strict=True)]
    return np.concatenate([surface, np.array(matched)], axis=2)
