"""This aligner links the words of a few pairs, with the help of what the base system knows.

A thousand pairs are too few to learn word translations from. Two HMM aligners, one for each
direction, therefore start from the base's lexical probabilities, from words that are spelled
alike, and from compounds that contain a word's translation. They are trained to agree (Liang et
al. 2006), which keeps rare words from collecting the links of others.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.adaptation import _native
from moses_ext.adaptation.entries import Floats, Rows, find
from moses_ext.adaptation.glossary import Glossary
from phrase_tables.alignment.align import align

MAX_WORDS = 100  # A pair with a longer side gets no links.

_MAX_CELLS = 20_000_000  # A larger text needs no help, and goes to the standard aligner.
_ITERATIONS = 4
_MAX_BASE_COUNT = 20.0  # The base's probabilities count as at most this many links of a word.
_SMOOTHING = 3e-5
_UNSEEN_COUNT = 1.0
_LEAST_SIMILARITY = 0.55
_SIMILAR_COUNT = 2.0  # Two equal words count as this many links.
_SHORTEST_STEM = 4
_PART_COUNT = 0.5  # So does a word whose translation stands within a longer word.
_LEAST_PART_PROBABILITY = 0.05
_LONE_SHARE = 0.05  # A link that only one direction believes in counts this much.
_LINK_THRESHOLD = 0.4


@dataclass(frozen=True)
class _Side:
    words: list[str]
    tokens: Rows
    lengths: Rows

    @classmethod
    def number(cls, sentences: Sequence[Sequence[str]]) -> "_Side":
        ids: dict[str, int] = {}
        tokens = [ids.setdefault(word, len(ids)) for sentence in sentences for word in sentence]
        lengths = [len(sentence) for sentence in sentences]
        return cls(list(ids), np.array(tokens, np.int64), np.array(lengths, np.int64))


class _Grid:
    """The grid has a cell for each source token and target token of each pair."""

    def __init__(self, source: _Side, target: _Side) -> None:
        self.source, self.target = source, target
        row_lengths = np.repeat(target.lengths, source.lengths)
        row_starts = np.cumsum(row_lengths) - row_lengths
        first_targets = np.repeat(np.cumsum(target.lengths) - target.lengths, source.lengths)
        self.source_token = np.repeat(np.arange(len(source.tokens)), row_lengths)
        shifts = np.repeat(first_targets - row_starts, row_lengths)
        self.target_token = np.arange(len(shifts)) + shifts
        keys = self.key(source.tokens[self.source_token], target.tokens[self.target_token])
        self.keys, self.word_pair = np.unique(keys, return_inverse=True)
        self.source_word, self.target_word = np.divmod(self.keys.astype(int), len(target.words))

    def key(self, source_words: Rows, target_words: Rows) -> NDArray[np.uint64]:
        """Return one number for each pair of words."""
        return (source_words * len(self.target.words) + target_words).astype(np.uint64)


def _likeness_counts(grid: _Grid, glossary: Glossary) -> NDArray[np.float64]:
    """Return, for each pair of words, how many links their spelling is worth."""
    sources = np.array([word.casefold() for word in grid.source.words], object)[grid.source_word]
    targets = np.array([word.casefold() for word in grid.target.words], object)[grid.target_word]
    similarity = cpdist(sources, targets, scorer=Indel.normalized_similarity)
    is_long = np.array([len(word) >= _SHORTEST_STEM for word in grid.source.words])
    counts_as_alike = (similarity == 1) | (
        is_long[grid.source_word] & (similarity > _LEAST_SIMILARITY)
    )
    counts = np.where(counts_as_alike, _SIMILAR_COUNT * similarity.astype(float) ** 3, 0)

    stems = {word: [word.casefold()] for word in grid.source.words if len(word) >= _SHORTEST_STEM}
    for pair in glossary.pairs:
        if pair.direct >= _LEAST_PART_PROBABILITY and len(pair.target) >= _SHORTEST_STEM:
            stem = pair.target.casefold()[: max(_SHORTEST_STEM, len(pair.target) - 2)]
            stems.setdefault(pair.source, []).append(stem)
    stems_by_id = [stems.get(word, []) for word in grid.source.words]
    could_be_compound = np.array([len(word) > 2 * _SHORTEST_STEM for word in grid.target.words])
    for at in np.flatnonzero(could_be_compound[grid.target_word]).tolist():
        if any(stem in targets[at] for stem in stems_by_id[grid.source_word[at]]):
            counts[at] += _PART_COUNT
    return counts


class _Direction:
    """A direction holds the probabilities of one side's words, given the other side's."""

    def __init__(
        self, grid: _Grid, glossary: Glossary, likeness: NDArray[np.float64], predicts_source: bool
    ) -> None:
        self._grid, self._predicts_source = grid, predicts_source
        source, target = grid.source, grid.target
        given, predicted = (target, source) if predicts_source else (source, target)
        self._given_word = grid.target_word if predicts_source else grid.source_word
        seen = glossary.target_counts if predicts_source else glossary.source_counts
        trust = np.array([min(seen[word], _MAX_BASE_COUNT) for word in given.words], float)
        self._prior = likeness + _SMOOTHING + trust[self._given_word] * self._known(glossary)
        self._prior_totals = trust + _UNSEEN_COUNT + np.bincount(self._given_word, likeness)
        # Mostly it is frequent words that have no counterpart.
        frequencies = np.bincount(predicted.tokens) / len(predicted.tokens)
        self._unlinked = (frequencies[predicted.tokens] / 2 + _SMOOTHING).astype(np.float32)

    def _known(self, glossary: Glossary) -> NDArray[np.float64]:
        """Return the glossary's probability for each pair of words in the grid."""
        grid = self._grid
        sources = {word: number for number, word in enumerate(grid.source.words)}
        targets = {word: number for number, word in enumerate(grid.target.words)}
        pairs = [p for p in glossary.pairs if p.source in sources and p.target in targets]
        keys = grid.key(
            np.array([sources[pair.source] for pair in pairs], np.int64),
            np.array([targets[pair.target] for pair in pairs], np.int64),
        )
        values = np.array([p.inverse if self._predicts_source else p.direct for p in pairs])
        found, places = find(grid.keys, keys)
        known = np.zeros(len(grid.keys))
        known[places] = values[found]
        return known

    def posteriors(self, links: Floats, threads: int) -> Floats:
        """Return the probability of each cell's link, after learning from the given ones."""
        grid = self._grid
        counts = np.bincount(grid.word_pair, links)
        totals = self._prior_totals + np.bincount(self._given_word, counts)
        # A cell's own link is left out, or a pair of rare words would only confirm itself.
        emissions = ((counts + self._prior)[grid.word_pair] - links).clip(_SMOOTHING)
        emissions /= (totals[self._given_word][grid.word_pair] - links).clip(_UNSEEN_COUNT)
        lengths = grid.source.lengths, grid.target.lengths
        return _native.link_posteriors(
            *lengths, emissions.astype(np.float32), self._unlinked, self._predicts_source, threads
        )


def _link_lines(grid: _Grid, linked: NDArray[np.bool_]) -> list[str]:
    ends = np.cumsum(grid.source.lengths * grid.target.lengths)
    blocks = zip(np.split(linked, ends[:-1]), grid.target.lengths.tolist(), strict=True)
    return [
        " ".join(f"{cell // width}-{cell % width}" for cell in np.flatnonzero(cells).tolist())
        for cells, width in blocks
    ]


def align_with_glossary(
    source: Path, target: Path, glossary: Glossary, output: Path, threads: int
) -> None:
    """Write one line of Pharaoh links for each pair of two tokenised files."""
    texts = zip(read_lines(source, "fields"), read_lines(target, "fields"), strict=True)
    pairs = [(one.split(), other.split()) for one, other in texts]
    pairs = [p if all(0 < len(side) <= MAX_WORDS for side in p) else ([], []) for p in pairs]
    cells = sum(len(one) * len(other) for one, other in pairs)
    if not 0 < cells <= _MAX_CELLS:
        align(source, target, output, threads=threads)
        return
    grid = _Grid(*(_Side.number(side) for side in zip(*pairs, strict=True)))
    likeness = _likeness_counts(grid, glossary)
    directions = [_Direction(grid, glossary, likeness, flag) for flag in (False, True)]
    links = np.zeros(cells, np.float32)
    for _ in range(_ITERATIONS):
        forward, backward = (direction.posteriors(links, threads) for direction in directions)
        mean = (forward + backward) / 2
        links[:] = (1 - _LONE_SHARE) * forward * backward + _LONE_SHARE * mean
    write_lines(output, _link_lines(grid, mean > _LINK_THRESHOLD))
