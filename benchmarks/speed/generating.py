"""Text of any size from a corpus. Plain repetition would hide the cost of new words and n-grams.

In each further copy, a quarter of the words give way to others of the corpus, and half of the words
that it has only once get a new ending. So the vocabulary and the tables keep growing.
"""

from collections.abc import Iterator, Sequence
from itertools import count, islice, pairwise

import numpy as np
from numpy.typing import NDArray

_REPLACED, _RENAMED = 0.25, 0.5

Places = NDArray[np.intp]


class Text:
    """Tokenised lines as one array of word numbers."""

    def __init__(self, lines: Sequence[str]) -> None:
        numbers: dict[str, int] = {}
        words = (word for line in lines for word in line.split())
        self.ids = np.fromiter((numbers.setdefault(word, len(numbers)) for word in words), np.intp)
        self.starts = np.cumsum([0, *(len(line.split()) for line in lines)])
        self._words = np.array(list(numbers), object)
        self._single = np.bincount(self.ids) == 1

    def _copy(self, number: int, places: Places, seed: int) -> Iterator[str]:
        ids, words = self.ids.copy(), self._words.copy()
        if number:
            chance = np.random.default_rng([seed, number])
            replaced = places[chance.random(len(places)) < _REPLACED]
            ids[replaced] = self.ids[chance.choice(places, len(replaced))]
            words[self._single & (chance.random(len(words)) < _RENAMED)] += str(number)
        tokens = words[ids].tolist()
        return (" ".join(tokens[begin:end]) for begin, end in pairwise(self.starts.tolist()))

    def grown(self, lines: int, seed: int, places: Places | None = None) -> Iterator[str]:
        """Only words at `places` change. Two texts with as many places change in step."""
        places = np.arange(len(self.ids)) if places is None else places
        return islice((line for n in count() for line in self._copy(n, places, seed)), lines)


def linked_places(source: Text, target: Text, alignment: Sequence[str]) -> tuple[Places, Places]:
    """The two ends of each link. Changed in step, they leave the alignment true."""
    links = [
        (number, *map(int, link.split("-")))
        for number, line in enumerate(alignment)
        for link in line.split()
    ]
    lines, left, right = np.array(links).T
    return source.starts[lines] + left, target.starts[lines] + right
