"""A grid has one cell for each source token and target token of each sentence pair."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phrase_tables.alignment import _native
from phrase_tables.entries import Floats, Rows, find

_STEM_LENGTH = 5


def _numbered(words: Iterable[str]) -> tuple[dict[str, int], Rows]:
    """Return a number for each different word, and the numbers of all of them."""
    numbers = defaultdict[str, int](count().__next__)
    found = np.fromiter(map(numbers.__getitem__, words), np.int64)
    return dict(numbers), found


@dataclass(frozen=True)
class Side:
    """This is one side of the text, with each token replaced by the number of its word."""

    numbers: dict[str, int]
    tokens: Rows
    lengths: Rows

    @classmethod
    def of(cls, lines: Sequence[str]) -> "Side":
        """Number the words of some tokenised lines."""
        numbers, tokens = _numbered(chain.from_iterable(map(str.split, lines)))
        return cls(numbers, tokens, np.array([len(line.split()) for line in lines], np.int64))

    @cached_property
    def folded(self) -> list[str]:
        """Each word without its case."""
        return [word.casefold() for word in self.numbers]

    @cached_property
    def stems(self) -> Rows:
        """For each word, a number that it shares with the words that begin as it does."""
        return _numbered(word[:_STEM_LENGTH] for word in self.folded)[1]


class Grid:
    """The grid lists the pairs of words that ever share a sentence pair, and each cell's pair."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.source, self.target = (Side.of(side) for side in zip(*pairs, strict=True))
        self.lengths = self.source.lengths, self.target.lengths
        self.source_word, self.target_word, self.pair_of_cell = _native.word_pairs(
            *self.lengths, self.source.tokens, self.target.tokens
        )
        self._keys = self._key(self.source_word, self.target_word)
        stem_keys = self._key(
            self.source.stems[self.source_word], self.target.stems[self.target_word]
        )
        self.stem_pair = np.unique(stem_keys, return_inverse=True)[1]

    def _key(
        self, sources: NDArray[np.integer], targets: NDArray[np.integer]
    ) -> NDArray[np.uint64]:
        keys = sources.astype(np.int64)
        keys *= len(self.target.numbers)
        keys += targets
        return keys.view(np.uint64)

    def spread(self, sources: ArrayLike, targets: ArrayLike, values: Floats) -> Floats:
        """Return the given values of some pairs of words, and 0 for the grid's other pairs."""
        wanted = self._key(np.array(sources, np.int64), np.array(targets, np.int64))
        order = np.argsort(wanted, kind="stable")  # Searches in order stay in the cache.
        found, places = find(self._keys, wanted[order])
        spread = np.zeros(len(self._keys), np.float32)
        spread[places] = values[order[found]]
        return spread

    def link_lines(self, linked: NDArray[np.bool_]) -> Iterator[str]:
        """Yield the Pharaoh links of each sentence pair."""
        ends = np.cumsum(self.source.lengths * self.target.lengths)
        blocks = zip(np.split(linked, ends[:-1]), self.target.lengths.tolist(), strict=True)
        for cells, width in blocks:
            yield " ".join(f"{at // width}-{at % width}" for at in cells.nonzero()[0].tolist())
