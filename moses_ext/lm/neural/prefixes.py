"""Sentences that start alike form a tree of prefixes, which is listed here level by level."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]


class Level(NamedTuple):
    """A level has the different prefixes of one length, and says which sentence has which."""

    parents: Numbers  # For each prefix: its place in the level before, without its last word.
    words: Numbers  # For each prefix: its last word.
    sentences: Numbers  # The sentences that are long enough for this level.
    prefixes: Numbers  # For each of those: the place of its prefix.


def prefix_levels(sentences: Sequence[Numbers], end: int) -> list[Level]:
    """Return the levels of one or more sentences of word ids, each followed by the id `end`."""
    lengths = np.array([len(sentence) + 1 for sentence in sentences])
    padded = np.full((len(sentences), lengths.max()), end)
    for row, sentence in zip(padded, sentences, strict=True):
        row[: len(sentence)] = sentence
    radix = padded.max() + 1
    places = np.zeros(len(sentences), np.int64)
    levels = []
    for position, words in enumerate(padded.T):
        rows = np.flatnonzero(lengths > position)
        keys, prefixes = np.unique(places[rows] * radix + words[rows], return_inverse=True)
        places[rows] = prefixes
        levels.append(Level(keys // radix, keys % radix, rows, prefixes))
    return levels
