"""A noun's determiner and adjectives show its case, and must follow when its gender changes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.grammar import Sentence

GENDERS = ("masculine", "feminine", "neuter")
NOMINATIVE, ACCUSATIVE, DATIVE, GENITIVE = CASES = range(4)

# Each table has the four cases of each gender, and of the plural.
_ARTICLE = {
    "masculine": ("der", "den", "dem", "des"),
    "feminine": ("die", "die", "der", "der"),
    "neuter": ("das", "das", "dem", "des"),
    "plural": ("die", "die", "den", "der"),
}
_STRONG_ENDING = {
    "masculine": ("er", "en", "em", "es"),
    "feminine": ("e", "e", "er", "er"),
    "neuter": ("es", "es", "em", "es"),
    "plural": ("e", "e", "en", "er"),
}
_WEAK_ENDING = {
    "masculine": ("e", "en", "en", "en"),
    "feminine": ("e", "e", "en", "en"),
    "neuter": ("e", "e", "en", "en"),
    "plural": ("en", "en", "en", "en"),
}
_WITHOUT_ENDING = {("masculine", NOMINATIVE), ("neuter", NOMINATIVE), ("neuter", ACCUSATIVE)}
_EIN_STEMS = words.EIN_WORDS.split()
_DETERMINER = re.compile(
    f"({'|'.join(_EIN_STEMS)}|dies|jen|jed|welch|all|viel|beid|einig)(e[mnrs]?)?"
)
ADJECTIVE_ENDING = re.compile("e[mnrs]?$")
_CONTRACTED = {parts: word for word, parts in words.CONTRACTIONS.items()}
_GOVERNED = (
    (words.DATIVE_PREPOSITIONS, {DATIVE}),
    (words.ACCUSATIVE_PREPOSITIONS - {"um", "ohne"}, {ACCUSATIVE}),
    (words.TWO_WAY_PREPOSITIONS, {ACCUSATIVE, DATIVE}),
)


class NounPhrase(NamedTuple):
    """These are the words that lead up to a noun."""

    start: int  # The place of its determiner or contraction, or else of its first adjective.
    preposition: str
    determiner: str
    adjectives: Sequence[str]
    is_contracted: bool

    def cases(self, gender: str) -> set[int]:
        """Return the cases that it can have with a noun of this gender, or with a plural."""
        governed = next((c for group, c in _GOVERNED if self.preposition in group), set(CASES))
        if not self.determiner:
            return governed
        return {case for case in governed if self._determiner(gender, case) == self.determiner}

    def _stem(self) -> str:
        found = _DETERMINER.fullmatch(self.determiner)
        return found[1] if found else ""

    def _determiner(self, gender: str, case: int) -> str:
        stem = self._stem()
        if not stem:
            return _ARTICLE[gender][case]
        if stem in _EIN_STEMS and (gender, case) in _WITHOUT_ENDING:
            return stem
        return stem + _STRONG_ENDING[gender][case]

    def declined(self, gender: str, case: int) -> tuple[str, ...]:
        """Return its words for a noun of this gender and case."""
        determiner = self._determiner(gender, case) if self.determiner else ""
        endings = _STRONG_ENDING if determiner in ("", *_EIN_STEMS) else _WEAK_ENDING
        adjectives = (ADJECTIVE_ENDING.sub(endings[gender][case], word) for word in self.adjectives)
        if not self.is_contracted:
            return *determiner.split(), *adjectives
        if contraction := _CONTRACTED.get((self.preposition, determiner)):
            return contraction, *adjectives
        return self.preposition, determiner, *adjectives


def noun_phrase(sentence: Sentence, noun: int) -> NounPhrase:
    """Return the words that lead up to the noun at a position."""
    tokens, start = sentence.lower, len(sentence.tags[:noun].rstrip("A"))
    adjectives = tokens[start:noun]
    before = tokens[start - 1] if start > 0 else ""
    if before in words.CONTRACTIONS:
        return NounPhrase(start - 1, *words.CONTRACTIONS[before], adjectives, True)
    if before in words.ARTICLES or _DETERMINER.fullmatch(before):
        preposition = tokens[start - 2] if start > 1 else ""
        return NounPhrase(start - 1, preposition, before, adjectives, False)
    return NounPhrase(start, before, "", adjectives, False)
