"""A close match is a pair that the system was taught, whose source is much like a sentence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

_LEAST_LIKENESS = 0.5
_MOST_PAIRS = 50_000
_RAREST_WORDS, _PAIRS_OF_A_WORD = 6, 200  # Only the pairs that share one of these are compared.


class Match(NamedTuple):
    """`shared` gives, for each word of the sentence that the match has too, its place there."""

    source: Sequence[str]
    target: Sequence[str]
    likeness: float
    shared: dict[int, int]


class CloseMatches:
    """These are tokenised pairs, which are indexed at the first search."""

    def __init__(self, pairs: Mapping[str, str]) -> None:
        self._pairs = pairs

    @cached_property
    def _sources_with(self) -> dict[str, list[list[str]]]:
        found = defaultdict(list)
        for tokens in map(str.split, islice(self._pairs, _MOST_PAIRS)):
            for token in dict.fromkeys(tokens):
                found[token].append(tokens)
        return dict(found)

    def best(self, sentence: Sequence[str]) -> Match | None:
        """Return the closest match, if any is close enough."""
        lists = sorted(filter(None, map(self._sources_with.get, dict.fromkeys(sentence))), key=len)
        sources = [each for found in lists[:_RAREST_WORDS] for each in found[:_PAIRS_OF_A_WORD]]
        scorer = Indel.normalized_similarity
        found = process.extractOne(sentence, sources, scorer=scorer, score_cutoff=_LEAST_LIKENESS)
        if found is None:
            return None
        source, likeness, _ = found
        blocks = Indel.opcodes(sentence, source).as_matching_blocks()
        shared = {block.a + n: block.b + n for block in blocks for n in range(block.size)}
        return Match(source, self._pairs[" ".join(source)].split(), likeness, shared)
