"""The editor looks the source's phrases up in the system's own table, and links words by it."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.table_image import TableFile, load_table
from phrase_tables.alignment.agreement import agreed_links
from phrase_tables.entries import DIRECT, DIRECT_LEXICAL, INVERSE, INVERSE_LEXICAL, STANDARD_SCORES
from phrase_tables.glossary import Glossary, WordPair

_ENTRIES = 40  # Of each source phrase.
_CACHED_PHRASES = 50_000
_TRUST = 10  # The table's probabilities count as this many links of a word.


class Entry(NamedTuple):
    """These are the log scores of one translation."""

    total: float  # Under the system's weights, scaled so that the standard ones sum to 1.
    direct: float
    inverse: float
    direct_lexical: float
    inverse_lexical: float


class PivotTable:
    """This is the first phrase table of a system, which must be text of plain words."""

    def __init__(self, ini: Ini, threads: int) -> None:
        feature = next(each for each in ini.features if each.is_phrase_table)
        path, weights = feature.text_file(), ini.weights[feature.name]
        assert path is not None
        scale = sum(map(abs, weights[:STANDARD_SCORES])) or 1.0
        self._weights = [weight / scale for weight in weights]
        self._image = load_table(TableFile(path, len(weights)), lambda: None, threads)
        self.translations = lru_cache(_CACHED_PHRASES)(self._translations)
        self._word_pairs = lru_cache(_CACHED_PHRASES)(self._pairs_of)

    def _translations(self, source: str) -> dict[str, Entry]:
        """Return a phrase's best translations, best first."""
        return {
            target: Entry(total, s[DIRECT], s[INVERSE], s[DIRECT_LEXICAL], s[INVERSE_LEXICAL])
            for target, total, s in self._image.best(source, self._weights, _ENTRIES)
        }

    def is_translated(self, word: str) -> bool:
        """Return whether the table knows a word, and mostly gives another for it."""
        return next(iter(self.translations(word)), word).lower() != word

    def _pairs_of(self, word: str) -> list[WordPair]:
        return [
            WordPair(word, target, math.exp(e.direct_lexical), math.exp(e.inverse_lexical), _TRUST)
            for target, e in self.translations(word).items()
            if " " not in target
        ]

    def links(self, source: Sequence[str], draft: Sequence[str]) -> list[tuple[int, int]]:
        """Link the words of one pair. It is aligned alone, so no other sentence can change that."""
        pairs = [pair for word in dict.fromkeys(source) for pair in self._word_pairs(word)]
        counts = [Counter({str(pair[side]): _TRUST for pair in pairs}) for side in (0, 1)]
        (line,) = agreed_links([(" ".join(source), " ".join(draft))], Glossary(pairs, *counts), 1)
        return [(int(i), int(j)) for i, _, j in (link.partition("-") for link in line.split())]
