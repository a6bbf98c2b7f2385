"""A word's neighbours decide which of its forms it has in one sentence."""

from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from moses_ext.paraphrase.german import words
from moses_ext.paraphrase.german.forms import FORM_NUMBER, FORMS, NEIGHBOURS, FormTagger
from moses_ext.paraphrase.german.noun_phrases import ADJECTIVE_ENDING, GENDERS, noun_phrase
from moses_ext.paraphrase.language_model import Floats

UNLIKELY = 0.05  # The factor for a reading that the neighbours speak against.
CLEAR_SHARE = 0.4  # A word with this share of a form surely has that form.


@cache
def mask_of(*kinds: str) -> Floats:
    """Return 1 for each form of these parts of speech, and 0 for the others."""
    return np.array([form.kind in kinds for form in FORMS], dtype=np.float64)


NOUNS = mask_of("noun")
ATTRIBUTIVE = mask_of("attributive")
_ADVERB = mask_of("adverb")
_NOMINAL = mask_of("noun", "name")
_NON_FINITE = mask_of("infinitive", "participle")
_FINITE = mask_of("finite")
_VERBS = mask_of("finite", "infinitive")


class Sentence(NamedTuple):
    """A sentence has its tokens as the models spell them, in lower case, and as written."""

    tokens: Sequence[str]
    lower: Sequence[str]
    written: Sequence[str] | None  # None if the text does not show which words have a capital.

    def at(self, position: int) -> str:
        """Return a token in lower case. Beyond either end there is a period."""
        return self.lower[position] if 0 <= position < len(self.lower) else "."

    def clause_before(self, position: int) -> Sequence[str]:
        """Return the tokens between the last punctuation mark and a position."""
        start = position
        while start > 0 and self.lower[start - 1] not in ",.;:!?":
            start -= 1
        return self.lower[start:position]


class Reader:
    """The reader weighs a word's forms by the words around it, as a bigram model of classes."""

    def __init__(self, tagger: FormTagger) -> None:
        self._tagger = tagger

    def forms(self, phrase: str) -> Floats:
        """Return the share of each form among a word's uses. All else counts as an adverb."""
        lower = phrase.lower()
        if " " in phrase or lower in words.PLAIN_ADVERBS or words.is_function_word(lower):
            return _ADVERB
        return self._tagger[phrase].forms

    def is_a(self, word: str, *kinds: str) -> bool:
        """Return whether the word clearly has one of these parts of speech."""
        return word.isalpha() and bool(self.forms(word) @ mask_of(*kinds) > CLEAR_SHARE)

    def is_finite(self, word: str) -> bool:
        """Return whether the word is a finite verb."""
        return word in words.AUXILIARIES or self.is_a(word, "finite")

    def is_adjective(self, word: str) -> bool:
        """Return whether the word is an adjective with an ending."""
        return ADJECTIVE_ENDING.search(word) is not None and self.is_a(word, "attributive")

    def may_be_noun(self, sentence: Sentence, at: int) -> bool:
        """Return whether the token is a noun or a name, or a word that the model does not know."""
        word = sentence.at(at)
        if not word[0].isalpha() or words.is_function_word(word):
            return False
        if sentence.written is not None:
            return sentence.written[at][0].isupper()
        profile = self._tagger[sentence.tokens[at]]
        return profile.evidence == 0 or bool(profile.forms @ _NOMINAL > CLEAR_SHARE)

    def context(self, sentence: Sentence, start: int, end: int) -> Floats:
        """Return how likely each form makes the neighbours of some tokens, up to a constant.

        Weighted by a word's `forms`, this is the tag model's score for that word in this place.
        """
        before, after = sentence.at(start - 1), sentence.at(end)
        chances = np.ones(len(FORMS))
        column, typical = self._tagger.column, self._tagger.typical
        if start > 0 and before in column:
            chances *= typical[:, column[before]]
        if after in column:
            chances *= np.sqrt(typical[:, len(NEIGHBOURS) + column[after]])
        if words.is_function_word(after) or not after[0].isalnum():
            chances *= np.where(ATTRIBUTIVE, UNLIKELY, 1)
        if after in words.SUBJECTS and before not in words.DETERMINERS | words.PREPOSITIONS:
            chances *= np.where(_VERBS, 1 / UNLIKELY, 1)
        if self.is_adjective(before):
            chances *= np.where(NOUNS + ATTRIBUTIVE, 1, UNLIKELY)
        if sentence.written is not None and before[0].isalnum():
            has_capital = sentence.written[start][0].isupper()
            chances *= np.where(has_capital == _NOMINAL, 1, UNLIKELY**2)
        return chances * _verb_places(sentence, start) * self._noun_places(sentence, start)

    def _noun_places(self, sentence: Sentence, at: int) -> Floats:
        """Return a factor for each form, which is low for a gender that the determiner denies."""
        factors = np.ones(len(FORMS))
        phrase = noun_phrase(sentence.lower, at, self.is_adjective)
        if not phrase.cases("plural"):
            factors[[FORM_NUMBER["plural"], FORM_NUMBER["dative plural"]]] = UNLIKELY**2
        lacks_an_article = not phrase.determiner and any(w.endswith("e") for w in phrase.adjectives)
        for gender in GENDERS:
            if not phrase.cases(gender) or (lacks_an_article and gender != "feminine"):
                factors[FORM_NUMBER[gender]] = UNLIKELY**2
        return factors


def _verb_places(sentence: Sentence, at: int) -> Floats:
    """Return a factor for each form. An infinitive or a participle closes its clause."""
    after = sentence.at(at + 1)
    follows_auxiliary = not words.AUXILIARIES.isdisjoint(sentence.clause_before(at))
    if after in words.AUXILIARIES or (follows_auxiliary and after in words.CLAUSE_ENDS):
        return np.where(_FINITE, UNLIKELY, 1)
    if follows_auxiliary or sentence.at(at - 1) == "zu":
        may_start_a_clause = not words.COORDINATORS.isdisjoint(sentence.lower[max(at - 2, 0) : at])
        return np.where(_FINITE, 1 if may_start_a_clause else UNLIKELY, 1)
    is_subordinate = _is_subordinate(sentence, at)
    rest = list(takewhile(lambda token: token not in words.CLAUSE_ENDS, sentence.lower[at + 1 :]))
    if is_subordinate and rest and rest[-1] in words.AUXILIARIES:
        return np.where(_FINITE, UNLIKELY, 1)
    if after in words.CLAUSE_ENDS - words.COORDINATORS and is_subordinate:
        return np.where(_NON_FINITE, UNLIKELY, 1)
    has_own_subject = after not in words.CLAUSE_ENDS or sentence.at(at - 1) in words.SUBJECTS
    return np.where(_NON_FINITE, UNLIKELY if has_own_subject else 1, 1)


def _is_subordinate(sentence: Sentence, at: int) -> bool:
    """Return whether the clause starts with a conjunction that sends its finite verb to the end."""
    opening = sentence.clause_before(at)[:1]
    return not (words.SUBORDINATORS - {"als", "wie"}).isdisjoint(opening)
