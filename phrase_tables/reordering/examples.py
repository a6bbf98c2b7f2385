"""Examples are straight and inverted pairs of blocks; `native/examples.hh` extracts them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phrase_tables._native import Alignments
from phrase_tables.parallel import Corpus
from phrase_tables.rae.codebook import Indices
from phrase_tables.reordering import _native

_FOR_CHOOSING, _FOR_REPORTING = 20_000, 100_000


class Phrases(NamedTuple):
    """This is one language of some examples. Each has two phrases, in the order of the source."""

    words: Indices  # Of all phrases, as places in `vocabulary`.
    lengths: Indices
    vocabulary: Sequence[str]

    def hashed(self) -> tuple[NDArray[np.uint64], Indices]:
        """Return the words as hashes and the lengths, as the C++ code takes them."""
        return _native.hashes(self.vocabulary)[self.words], self.lengths

    def part(self, begin: int, end: int) -> "Phrases":
        """Return the phrases of the examples from `begin` up to `end`."""
        lengths = self.lengths[2 * begin : 2 * end]
        first = self.lengths[: 2 * begin].sum()
        return Phrases(self.words[first : first + lengths.sum()], lengths, self.vocabulary)


@dataclass(frozen=True)
class Examples:
    """The examples are in random order, so that any start of them is a fair sample."""

    source: Phrases
    target: Phrases
    inverted: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.inverted)

    def part(self, begin: int, end: int) -> "Examples":
        """Return the examples from `begin` up to `end`."""
        sides = (side.part(begin, end) for side in (self.source, self.target))
        return Examples(next(sides), next(sides), self.inverted[begin:end])


class Split(NamedTuple):
    """No sentence gives examples to two of these."""

    training: Examples
    choosing: Examples  # For α, the λs and early stopping.
    reporting: Examples


def extract_examples(
    corpus: Corpus, links: Alignments, cap: int, max_span: int, seed: int
) -> Split:
    """Return at most `cap` examples for training. The held-out ones do not depend on it."""
    source_words, target_words = map(_native.vocabulary, (corpus.source, corpus.target))
    caps = min(cap, 2**62), _FOR_CHOOSING, _FOR_REPORTING
    parts = _native.extract(corpus.source, corpus.target, links, max_span, caps, seed)
    return Split(
        *(
            Examples(Phrases(*source, source_words), Phrases(*target, target_words), inverted > 0)
            for source, target, inverted in parts
        )
    )
