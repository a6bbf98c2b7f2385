"""A language model shows which forms a word has, and which of them matches another word's."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from moses_ext.languages.german.forms import FORM_NUMBER, FormTagger
from moses_ext.languages.german.noun_phrases import ADJECTIVE_ENDING, GENDERS
from moses_ext.languages.german.opposites import ENDING
from moses_ext.languages.german.reading import CLEAR_SHARE, KEPT_WORDS, UNLIKELY, Reader, mask_of
from moses_ext.languages.grammar import Floats, Ngrams

_ENDINGS = ("", *"e em en er es n s t te tem ten ter tes et ete eten".split())  # noqa: SIM905
_RAREST_FORM = 2.0  # In log10, below the commonest known form. Anything rarer is mostly a slip.
_SHORTEST_HEAD = 4
_WELL_KNOWN = 8  # A word has been seen with this many distinct neighbours.
_SINGULARS = [FORM_NUMBER[gender] for gender in GENDERS]
_PLURALS = [FORM_NUMBER["plural"], FORM_NUMBER["dative plural"]]
_ADVERBS = [FORM_NUMBER["adverb"], FORM_NUMBER["predicative"]]
# The sentence decides between the forms of such a group, so each gets the share of all.
_POOLING = np.eye(len(FORM_NUMBER))
_POOLING[np.ix_(_PLURALS, _PLURALS)] = _POOLING[np.ix_(_ADVERBS, _ADVERBS)] = 1
_NOT_ATTRIBUTIVE = 1 - mask_of("attributive")
_PAST = re.compile(".*([^t]|te|hielt|trat|bat|bot|riet|litt|schnitt|stritt|galt|tat)")
_PAST_PLURAL = re.compile(
    ".*(?<![aeiouäöü])(?<!ch)(?<!al)(?<!ar)(?<!or)(?<![lt]ei)(?<!t)ten|.*eten"
)
_SUPERLATIVE = re.compile(".*(st|größt)e[mnrs]?")
_COMPARATIVE = re.compile(".{3,}(?<!and)(?<!sond)(?<!schw)(?<!sich)(?<!weit)ere[mnrs]?")


class Inflection:
    """Words are spelt as the model spells them."""

    def __init__(self, tagger: FormTagger, reader: Reader, lm: Ngrams) -> None:
        self._tagger, self._reader, self._lm = tagger, reader, lm
        self._is_lowercased = lm.word_score("Die") == lm.word_score("Jahr") == -np.inf
        self.agreement = lru_cache(KEPT_WORDS)(self._agreement)
        self.gender = lru_cache(KEPT_WORDS)(self._gender)

    def spelt(self, word: str) -> str:
        """Return a written word as the model spells it."""
        return word.lower() if self._is_lowercased else word

    def is_unknown(self, word: str) -> bool:
        """Return whether the model has seen too little of a word to tell its form."""
        return self._tagger[word].evidence == 0

    def _share(self, word: str, form: str) -> float:
        return float(self._reader.forms(word)[FORM_NUMBER[form]])

    def forms(self, known: Collection[str]) -> list[str]:
        """Return the forms that the model has of a word, given some of them."""
        bases = sorted({ENDING.sub("", word) for word in known})
        possible = [base + ending for base in bases for ending in _ENDINGS]
        least = max(map(self._lm.word_score, known)) - _RAREST_FORM
        scores = zip(possible, self._lm.word_scores(possible).tolist(), strict=True)
        return list(dict.fromkeys([*known, *(word for word, score in scores if score > least)]))

    def closest_form(self, old: str, forms: Sequence[str]) -> str:
        """Return the one among a synonym's forms that is inflected most like the old word."""

        def likeness(new: str) -> tuple[float, float]:
            agreement = self._agreement(old, new)
            agreement[_SINGULARS] = min(self._reader.forms(new)[_SINGULARS].sum() / CLEAR_SHARE, 1)
            return round(float(self._reader.forms(old) @ agreement), 1), self._lm.word_score(new)

        return max(forms, key=likeness) if len(forms) > 1 else forms[0]

    def _agreement(self, old: str, new: str) -> Floats:
        """Return, for each form of the old word, how sure it is that the new one has it too."""
        old_forms, new_forms = (self._reader.forms(word) @ _POOLING for word in (old, new))
        needed = np.minimum(np.maximum(old_forms, CLEAR_SHARE / 2), CLEAR_SHARE)
        sure: Floats = np.minimum(new_forms / needed, 1)
        one, other = _spelling(old), _spelling(new)
        if one.inflection != other.inflection:
            sure *= _NOT_ATTRIBUTIVE
        if one.is_past != other.is_past:
            sure[FORM_NUMBER["singular verb"]] = 0
        if one.is_past_plural != other.is_past_plural:
            sure[FORM_NUMBER["plural verb"]] *= CLEAR_SHARE
        if old.endswith("er") != new.endswith("er"):  # One is a comparative.
            sure[FORM_NUMBER["predicative"]] *= UNLIKELY
        return sure

    def _gender(self, noun: str) -> str | None:
        """Return the gender of a word that is clearly a singular noun."""
        return next((g for g in GENDERS if self._share(noun, g) > 1.5 * CLEAR_SHARE), None)

    def head(self, noun: str) -> str:
        """Return a noun that the model knows well, or else the longest such in which it ends."""
        cuts = range(_SHORTEST_HEAD - 1, len(noun) - _SHORTEST_HEAD + 1)
        heads = [noun, *(self.spelt(noun[cut:].capitalize()) for cut in cuts)]
        known = (head for head in heads if self._lm.word_score(head) > -np.inf)
        return next((head for head in known if self._tagger[head].evidence >= _WELL_KNOWN), noun)

    def genders(self, noun: str) -> set[str]:
        """Return each gender that a well known noun may have, and `plural` if it may be one."""
        if self._tagger[noun].evidence < _WELL_KNOWN:
            return set()
        forms = self._reader.forms(noun)
        found = {gender for gender in GENDERS if forms[FORM_NUMBER[gender]] > CLEAR_SHARE / 2}
        return found | {"plural"} if forms[_PLURALS].sum() > CLEAR_SHARE / 2 else found

    def genitive(self, noun: str) -> str | None:
        """Return the genitive of a singular noun, if the model knows it."""
        if self.gender(noun) == "feminine":
            return noun
        best = max(f"{noun}s", f"{noun}es", f"{noun}ses", key=self._lm.word_score)
        return None if self.is_unknown(best) else best

    def is_dative_only(self, plural: str) -> bool:
        """Return whether a plural has the -n that only its dative takes."""
        is_dative = self._share(plural, "plural") < self._share(plural, "dative plural") / 2
        return is_dative and plural.endswith("n")

    def is_weak_noun(self, noun: str) -> bool:
        """Return whether the noun takes -(e)n outside the nominative, as `präsident` does."""
        return not noun.endswith("n") and self.is_oblique(noun + ("n" if noun[-1] == "e" else "en"))

    def is_oblique(self, noun: str) -> bool:
        """Return whether the noun has that ending."""
        is_known = noun.endswith("en") and not self.is_unknown(noun)
        return is_known and self._share(noun, "genitive") > 2 * UNLIKELY


class _Spelling(NamedTuple):
    inflection: tuple[str | None, bool, bool]  # An adjective's ending and its degree.
    is_past: bool
    is_past_plural: bool


@lru_cache(KEPT_WORDS)
def _spelling(word: str) -> _Spelling:
    ending = ADJECTIVE_ENDING.search(word)
    degree = bool(_SUPERLATIVE.fullmatch(word)), bool(_COMPARATIVE.fullmatch(word))
    tense = bool(_PAST.fullmatch(word)), bool(_PAST_PLURAL.fullmatch(word))
    return _Spelling((ending and ending[0], *degree), *tense)


def have_same_inflection(old: str, new: str) -> bool:
    """Return whether two adjectives agree in their ending and their degree."""
    return _spelling(old).inflection == _spelling(new).inflection
