"""The spelling of two words hints that they translate each other, before any link is counted."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from phrase_tables.alignment.grid import Grid
from phrase_tables.entries import Floats
from phrase_tables.glossary import Glossary

_LEAST_SIMILARITY = 0.55
_SIMILAR_COUNT = 2.0  # Two equal words count as this many links.
_SHORTEST_STEM = 4
_LONGEST_COMPOUND = 60
_PART_COUNT = 0.5  # So does a word whose translation stands within a longer word.
_LEAST_PART_PROBABILITY = 0.05


def _shapes(words: list[str], rows: NDArray[np.integer]) -> tuple[NDArray[np.integer], ...]:
    """Return the length of each row's word, and a bit for each of its letters. Some share a bit."""
    letters = [sum({1 << ord(letter) % 32 for letter in word}) for word in words]
    return np.array(list(map(len, words)), np.int32)[rows], np.array(letters, np.uint32)[rows]


def _cognate_counts(grid: Grid) -> Floats:
    """Return counts for equal words, and for long ones that are spelled much alike."""
    sources, targets = grid.source.folded, grid.target.folded
    source_lengths, source_letters = _shapes(sources, grid.source_word)
    target_lengths, target_letters = _shapes(targets, grid.target_word)
    is_long = source_lengths >= _SHORTEST_STEM
    could_be_alike = np.where(
        is_long, target_lengths >= _SHORTEST_STEM - 1, source_lengths == target_lengths
    )
    # Most pairs have too few letters in common, which is far quicker to see than their similarity.
    most_shared = np.minimum(
        source_lengths - np.bitwise_count(source_letters & ~target_letters),
        target_lengths - np.bitwise_count(target_letters & ~source_letters),
    )
    could_be_alike &= 2 * most_shared + 0.5 > _LEAST_SIMILARITY * (source_lengths + target_lengths)
    similarity = np.zeros(len(is_long), np.float32)
    similarity[could_be_alike] = cpdist(
        np.array(sources, object)[grid.source_word[could_be_alike]],
        np.array(targets, object)[grid.target_word[could_be_alike]],
        scorer=Indel.normalized_similarity,
        score_cutoff=_LEAST_SIMILARITY,
    )
    counts = _SIMILAR_COUNT * similarity * similarity * similarity
    return np.where(is_long | (similarity == 1), counts, 0)


def _compound_counts(grid: Grid, glossary: Glossary) -> Floats:
    """Return counts for the source words that stand in a long target word, translated or not."""
    sources_by_stem: defaultdict[str, list[int]] = defaultdict(list)
    for number, word in enumerate(grid.source.folded):
        sources_by_stem[word].append(number)
    for pair in glossary.pairs:
        if pair.direct >= _LEAST_PART_PROBABILITY and pair.source in grid.source.numbers:
            stem = pair.target.casefold()[: max(_SHORTEST_STEM, len(pair.target) - 2)]
            sources_by_stem[stem].append(grid.source.numbers[pair.source])
    lengths_by_start: defaultdict[str, set[int]] = defaultdict(set)
    for stem in sources_by_stem:
        lengths_by_start[stem[:_SHORTEST_STEM]].add(len(stem))
    sources: list[int] = []
    targets: list[int] = []
    for number, word in enumerate(grid.target.folded):
        if 2 * _SHORTEST_STEM < len(word) <= _LONGEST_COMPOUND:
            for start in range(len(word) - _SHORTEST_STEM + 1):
                for length in lengths_by_start.get(word[start : start + _SHORTEST_STEM], ()):
                    sources += sources_by_stem.get(word[start : start + length], ())
            targets += [number] * (len(sources) - len(targets))
    return grid.spread(sources, targets, np.full(len(sources), _PART_COUNT, np.float32))


def likeness_counts(grid: Grid, glossary: Glossary) -> Floats:
    """Return, for each pair of words in the grid, how many links their spelling is worth."""
    return _cognate_counts(grid) + _compound_counts(grid, glossary)
