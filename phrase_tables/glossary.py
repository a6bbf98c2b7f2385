"""A glossary holds what phrase tables know about single words."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from moses_base.errors import PathArg
from moses_base.reader import read_blocks
from phrase_tables._native import WordCounter
from phrase_tables.entries import (
    DIRECT_LEXICAL,
    INVERSE_LEXICAL,
    PAIR_COUNT,
    SOURCE_COUNT,
    TARGET_COUNT,
    Phrases,
    Rows,
    read_entries,
)
from phrase_tables.tools.mixture import Table

_SHORTEST_COMPOUND, _SHORTEST_NOUN = 12, 4


class WordPair(NamedTuple):
    """A source word and a target word, with the lexical probability of each given the other."""

    source: str
    target: str
    direct: float
    inverse: float
    frequency: float


@dataclass
class Glossary:
    """The counts say how often the tables have seen each word."""

    pairs: list[WordPair] = field(default_factory=list)
    source_counts: Counter[str] = field(default_factory=Counter)
    target_counts: Counter[str] = field(default_factory=Counter)
    # The middle words of three source words that one compound translates, such as "of".
    joiners: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: "Glossary") -> "Glossary":
        return Glossary(
            self.pairs + other.pairs,
            self.source_counts + other.source_counts,
            self.target_counts + other.target_counts,
            self.joiners + other.joiners,
        )

    def turned_round(self) -> "Glossary":
        """Return the glossary of the other direction."""
        pairs = [WordPair(p.target, p.source, p.inverse, p.direct, p.frequency) for p in self.pairs]
        return Glossary(pairs, self.target_counts, self.source_counts)

    def sources_by_target(self, limit: int) -> dict[str, list[tuple[str, float]]]:
        """Return each target word's best translations, with shares that sum to at most 1."""
        support: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for pair in self.pairs:
            # The second factor keeps frequent words out, which rare words attract by chance.
            strength = pair.frequency * math.sqrt(pair.inverse * math.sqrt(pair.direct))
            found = support[pair.target]
            found[pair.source] = found.get(pair.source, 0.0) + strength
        return {target: best_shares(found.items(), limit) for target, found in support.items()}


def best_shares(weighted: Iterable[tuple[str, float]], limit: int) -> list[tuple[str, float]]:
    """Return the heaviest texts, with their share of the whole weight."""
    ranked = sorted(weighted, key=lambda item: (-item[1], item[0]))
    total = sum(weight for _, weight in ranked) or 1.0
    return [(text, weight / total) for text, weight in ranked[:limit]]


def word_counts(texts: Iterable[PathArg]) -> Counter[str]:
    """Return how often each word stands in some tokenised texts."""
    counter = WordCounter()
    for text in texts:
        for block in read_blocks(text, "fields"):
            counter.add_text(block.data)
    return Counter(counter.counts())


def glossary_rows(block: Phrases) -> Rows:
    """Return the entries that a glossary is made from."""
    return np.flatnonzero((block.target_length == 1) & np.isin(block.source_length, (1, 3)))


def read_glossary(table: Table, threads: int) -> Glossary:
    """Collect a table's entries of one word on each side."""
    glossary = Glossary()
    for block in read_entries(*table, threads, wanted=glossary_rows):
        rows = np.flatnonzero(block.source_length == 1)
        scores, counts = block.scores[rows].tolist(), block.counts[rows].clip(1).tolist()
        for (source, target), score, count in zip(block.phrases(rows), scores, counts, strict=True):
            direct, inverse = score[DIRECT_LEXICAL], score[INVERSE_LEXICAL]
            glossary.pairs.append(WordPair(source, target, direct, inverse, count[PAIR_COUNT]))
            glossary.source_counts[source] = round(count[SOURCE_COUNT])
            glossary.target_counts[target] = round(count[TARGET_COUNT])
        rows = np.flatnonzero(block.source_length == 3)
        for source, target in block.phrases(rows):
            first, joiner, last = source.split(" ")
            if len(target) >= _SHORTEST_COMPOUND and min(len(first), len(last)) >= _SHORTEST_NOUN:
                glossary.joiners[joiner] += 1
    return glossary
