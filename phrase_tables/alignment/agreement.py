"""Two HMM aligners, one for each direction, are trained to agree (Liang et al. 2006).

A thousand pairs are too few to learn word translations from. Both aligners therefore start from the
base's lexical probabilities and from the words' spelling, and a rare word leans on the words that
begin as it does. Agreement keeps rare words from collecting the links of others.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from phrase_tables.alignment import _native
from phrase_tables.alignment._native import MAX_WORDS
from phrase_tables.alignment.grid import Grid
from phrase_tables.alignment.likeness import likeness_counts
from phrase_tables.entries import Floats
from phrase_tables.glossary import Glossary

_MAX_CELLS = 40_000_000  # A larger text is aligned in portions, to bound the memory.
_ITERATIONS = 4
_MAX_BASE_COUNT = 20.0  # The base's probabilities count as at most this many links of a word.
_STEM_COUNT = 1.0  # Those of a word's stem count as this many.
_SMOOTHING = 3e-5
_LONE_SHARE = 0.05  # A link that only one direction believes in counts this much.
_LINK_THRESHOLD = 0.4


def _sums(groups: NDArray[np.integer], counts: Floats, size: int) -> Floats:
    """Return the sum of each group's counts. Most counts are 0."""
    rows = np.flatnonzero(counts != 0)
    return np.bincount(groups[rows], counts[rows], size).astype(np.float32)


class _Direction:
    """A direction holds the probabilities of one side's words, given the other side's."""

    def __init__(
        self, grid: Grid, glossary: Glossary, likeness: Floats, predicts_source: bool
    ) -> None:
        source_side, target_side = (grid.source, grid.source_word), (grid.target, grid.target_word)
        given, given_word = target_side if predicts_source else source_side
        predicted, predicted_word = source_side if predicts_source else target_side
        self._given, self._given_word = given, given_word
        seen = glossary.target_counts if predicts_source else glossary.source_counts
        trust = np.array([min(seen[word], _MAX_BASE_COUNT) for word in given.numbers], np.float32)
        known = _known(grid, glossary, predicts_source)
        self._prior = likeness + _SMOOTHING + trust[given_word] * known
        self._prior_totals = trust + _STEM_COUNT + self._by_given_word(likeness)
        word_counts = np.bincount(predicted.tokens)
        share_of_stem = word_counts / np.bincount(predicted.stems, word_counts)[predicted.stems]
        self._stem_weights = (_STEM_COUNT * share_of_stem).astype(np.float32)[predicted_word]
        # Mostly it is frequent words that have no counterpart.
        frequencies = word_counts / len(predicted.tokens)
        self._unlinked = (frequencies[predicted.tokens] / 2 + _SMOOTHING).astype(np.float32)

    def _by_given_word(self, counts: Floats) -> Floats:
        return _sums(self._given_word, counts, len(self._given.numbers))

    def learn(self, counts: Floats, stem_counts: Floats, supports: Floats) -> tuple[Floats, Floats]:
        """Fill the `supports` of native/hmm.hh from counts of links, and return its `Direction`."""
        given, totals = self._given, self._by_given_word(counts)
        stem_totals = (np.bincount(given.stems, totals) + 1).astype(np.float32)[given.stems]
        of_stem_link = self._stem_weights / stem_totals[self._given_word]
        supports[:, 0] = counts + self._prior + of_stem_link * stem_counts
        supports[:, 1] = 1 + of_stem_link
        return (totals + self._prior_totals)[given.tokens], self._unlinked


def _known(grid: Grid, glossary: Glossary, predicts_source: bool) -> Floats:
    """Return the glossary's probability for each pair of words in the grid."""
    sources, targets = grid.source.numbers, grid.target.numbers
    pairs = [pair for pair in glossary.pairs if pair.source in sources and pair.target in targets]
    return grid.spread(
        [sources[pair.source] for pair in pairs],
        [targets[pair.target] for pair in pairs],
        np.array([pair.inverse if predicts_source else pair.direct for pair in pairs], np.float32),
    )


def _link_lines(
    pairs: Sequence[tuple[str, str]], glossary: Glossary, threads: int
) -> Iterator[str]:
    if not any(source for source, _ in pairs):
        return iter([""] * len(pairs))
    grid = Grid(pairs)
    likeness = likeness_counts(grid, glossary)
    direct, inverse = (_Direction(grid, glossary, likeness, flag) for flag in (False, True))
    links = np.zeros(len(grid.pair_of_cell), np.float32)
    counts = np.zeros(len(likeness), np.float32)
    supports = np.empty((len(counts), 2, 2), np.float32)
    # The last round leaves the plain mean of the two directions.
    for lone_share in [*[_LONE_SHARE] * (_ITERATIONS - 1), 1.0]:
        stem_counts = _sums(grid.stem_pair, counts, len(counts))[grid.stem_pair]
        counts = _native.realign(
            *grid.lengths,
            grid.pair_of_cell,
            supports,
            direct.learn(counts, stem_counts, supports[:, 0]),
            inverse.learn(counts, stem_counts, supports[:, 1]),
            lone_share,
            links,
            threads,
        )
    return grid.link_lines(links > _LINK_THRESHOLD)


def _portions(pairs: Iterable[tuple[str, str]]) -> Iterator[list[tuple[str, str]]]:
    """Yield the pairs in portions. A pair with an empty or too long side loses its words."""
    portion: list[tuple[str, str]] = []
    cells = 0
    for lines in pairs:
        one, other = (len(line.split()) for line in lines)
        if 0 < one <= MAX_WORDS and 0 < other <= MAX_WORDS:
            portion.append(lines)
            cells += one * other
        else:
            portion.append(("", ""))
        if cells >= _MAX_CELLS:
            yield portion
            portion, cells = [], 0
    yield portion


def agreed_links(
    pairs: Iterable[tuple[str, str]], glossary: Glossary, threads: int
) -> Iterator[str]:
    """Yield one line of Pharaoh links for each pair of tokenised lines."""
    for portion in _portions(pairs):
        yield from _link_lines(portion, glossary, threads)


def align_with_glossary(
    source: Path, target: Path, glossary: Glossary, output: Path, threads: int
) -> None:
    """Write the links of two tokenised files."""
    pairs = zip(read_lines(source, "fields"), read_lines(target, "fields"), strict=True)
    write_lines(output, agreed_links(pairs, glossary, threads))
