"""These rules decide whether one German word can stand in the place of another."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from moses_ext.paraphrase.german import words
from moses_ext.paraphrase.german.forms import FORM_NUMBER, FORMS, FormTagger
from moses_ext.paraphrase.german.known_synonyms import Use, known_synonyms
from moses_ext.paraphrase.german.noun_phrases import (
    ADJECTIVE_ENDING,
    DATIVE,
    GENDERS,
    NOMINATIVE,
    NounPhrase,
    noun_phrase,
)
from moses_ext.paraphrase.german.particles import may_have_particle, place_of_particle
from moses_ext.paraphrase.german.places import stands_as
from moses_ext.paraphrase.german.reading import (
    ATTRIBUTIVE,
    CLEAR_SHARE,
    NOUNS,
    UNLIKELY,
    Reader,
    Sentence,
    mask_of,
)
from moses_ext.paraphrase.language_model import Floats, LanguageModel

# These are the forms that each use in synonyms.txt covers.
_FORMS_OF_USE = {
    "adverb": mask_of("adverb", "predicative"),
    "predicative": mask_of("adverb", "predicative"),
    "singular": np.array([form.name in GENDERS for form in FORMS], dtype=np.float64),
    "plural": np.array(["plural" in form.name for form in FORMS]) * NOUNS,
    **{kind: mask_of(kind) for kind in ("attributive", "finite", "infinitive", "participle")},
}
_PLURALS = [FORM_NUMBER["plural"], FORM_NUMBER["dative plural"]]

_VERBS = mask_of("finite", "infinitive")
# These may refer back to a noun of each gender: anywhere after it, and after a comma.
_PRONOUNS = {
    gender: (re.compile(anywhere), words.word_set(relative))
    for gender, anywhere, relative in (
        ("masculine", "er|ihn|ihm|dessen|(sein|welch|dies|jen)(e[mnrs]?)?", "der den dem"),
        ("feminine", "sie|deren|(ihr|welch|dies|jen)(e[mnrs]?)?", "die der"),
        ("neuter", "es|ihm|dessen|(sein|welch|dies|jen)(e[mnrs]?)?", "das dem"),
    )
}
_COMPLEMENT_STARTS = frozenset(["des", "von", "eines", "einer", "dieses"])
_PARTITIVES = re.compile("(ein|kein|jed)e[mnrs]?")
_PAST = re.compile(".*([^t]|te|hielt|trat|bat|bot|riet|litt|schnitt|stritt|galt|tat)")
_SUPERLATIVE = re.compile(".*(st|größt)e[mnrs]?")
_COMPARATIVE = re.compile(".{3,}(?<!and)(?<!sond)(?<!schw)(?<!sich)(?<!weit)ere[mnrs]?")
_SEPARABLE = re.compile(f"(?:{'|'.join(sorted(words.PARTICLES))})(.{{3,}})")


class Fit(NamedTuple):
    """A fit says how a new word goes into a sentence."""

    agreement: float  # The chance that it has the form that the place asks for.
    start: int  # The first token to replace, which may be the noun's determiner.
    leading: Sequence[str] = ()  # The inflected words before the new one.
    # A separable verb also replaces the tokens up to its particle, and gives these words for them.
    end: int | None = None
    trailing: Sequence[str] = ()


class Grammar:
    """The grammar joins the rules with what a language model shows of each word.

    With `is_strict`, a known synonym fits only where the conditions of its line hold.
    """

    def __init__(self, lm: LanguageModel, is_strict: bool = True) -> None:
        self._lm, self._is_strict = lm, is_strict
        self.tagger = FormTagger(lm)
        self.reader = Reader(self.tagger)
        # These are asked only about entries of the lexicon, so the caches stay small.
        self.possible = cache(self._possible)
        self.gender = cache(self._gender)
        self.particle_share = cache(self._particle_share)
        self._declines_as_adjective = cache(self._has_adjective_forms)
        self._is_weak_noun = cache(self._has_weak_forms)
        self._is_separable = cache(self._starts_with_particle)

    def _share(self, word: str, form: str) -> float:
        return float(self.reader.forms(word)[FORM_NUMBER[form]])

    def _possible(self, old: str, new: str) -> Floats:
        """Return, for each form of the old word, how sure it is that the new one has it too."""
        old_forms, new_forms = self.reader.forms(old).copy(), self.reader.forms(new).copy()
        for forms in (old_forms, new_forms):
            forms[_PLURALS] = forms[_PLURALS].sum()  # `fit` checks the case.
        needed = np.clip(old_forms, CLEAR_SHARE / 2, CLEAR_SHARE)
        sure: Floats = np.minimum(new_forms / needed, 1)
        if not _have_same_inflection(old, new):
            sure *= 1 - ATTRIBUTIVE
        if bool(_PAST.fullmatch(old)) != bool(_PAST.fullmatch(new)):
            sure[FORM_NUMBER["singular verb"]] = 0
        if old.endswith("er") != new.endswith("er") and " " not in old + new:  # A comparative.
            sure[FORM_NUMBER["predicative"]] *= UNLIKELY
        return sure

    def _gender(self, noun: str) -> str | None:
        """Return the gender of a word that is clearly a singular noun."""
        return next((g for g in GENDERS if self._share(noun, g) > 2 * CLEAR_SHARE), None)

    def fit(self, sentence: Sentence, start: int, end: int, new: str, reading: Floats) -> Fit:
        """Return how the new phrase fits in the place of some tokens, whose reading is given."""
        old = " ".join(sentence.tokens[start:end])
        form = FORMS[int(reading.argmax())]
        listed = known_synonyms().get((old.lower(), new.lower()), [])
        place = self.reader, sentence, start, end
        holding = [use for use in listed if all(each.holds(*place) for each in use.conditions)]
        may_be_verb = reading @ _VERBS > UNLIKELY or old.lower() in words.AUXILIARIES
        if may_be_verb and (split := self._fit_split(sentence, start, holding)):
            return split
        uses = {use.place for use in holding if use.particles is None}
        if listed and not uses and self._is_strict:
            return Fit(0, start)
        if any(stands_as(use, *place) for use in uses):
            return Fit(1, start)
        if uses:
            agreement = float(
                reading @ np.max([_FORMS_OF_USE.get(u, mask_of()) for u in uses], axis=0)
            )
        else:
            agreement = float(reading @ self.possible(old, new))
        if form.kind == "predicative" and self.reader.may_be_noun(sentence, end):
            return Fit(0, start)  # An adjective without an ending is part of a name here.
        if " " in old + new:
            takes_a_complement = old in words.ADVERBIALS and sentence.at(end) in _COMPLEMENT_STARTS
            return Fit(agreement * (not takes_a_complement), start)
        if form.kind == "noun":
            if uses and form.name in GENDERS and self.gender(new) is None:
                agreement *= self.possible(old, new)[FORM_NUMBER[form.name]]
            is_plural = "plural" in form.name
            if is_plural and not uses and self._declines_as_adjective(new):
                return Fit(0, start)
            return self._fit_noun(sentence, start, new, form.name, agreement)
        if form.kind in ("finite", "infinitive"):
            return Fit(agreement * self._verb_fits(sentence, start, new, form.kind), start)
        return Fit(agreement * (form.kind != "name"), start)

    def _fit_split(self, sentence: Sentence, verb: int, uses: Sequence[Use]) -> Fit | None:
        """Return the fit of a separable verb, whose particle is replaced or dropped too."""
        if sentence.at(verb - 1) in words.ARTICLES - {"das"} | {"zu"}:
            return None
        for old, new in (use.particles for use in uses if use.particles):
            if at := place_of_particle(self.reader, sentence, verb, old):
                return Fit(1, verb, (), at + 1, [*sentence.tokens[verb + 1 : at], *new.split()])
        return None

    def _fit_noun(self, sentence: Sentence, at: int, new: str, form: str, agreement: float) -> Fit:
        old = sentence.tokens[at]
        phrase = noun_phrase(sentence.lower, at, self.reader.is_adjective)
        if form in ("plural", "dative plural"):
            return Fit(agreement * self._plural_fits(sentence, phrase, old, new), at)
        if form not in GENDERS:
            return Fit(agreement * (old.endswith("s") or not new.endswith("s")), at)
        is_nominative = phrase.cases(form) == {NOMINATIVE}
        if self._is_weak_noun(new) and not (is_nominative or self._is_weak_noun(old)):
            return Fit(0, at)
        if self._is_oblique(new) and not self._is_oblique(old):
            return Fit(0, at)
        gender = self.gender(new)
        if gender is None or gender == form:
            return Fit(agreement, at)
        leading = phrase.regendered(form, gender)
        if leading is None or _may_be_referred_to(sentence, phrase, at, form):
            return Fit(0, at)
        return Fit(max(agreement, self.gender(old) == form), phrase.start, leading)

    def _plural_fits(self, sentence: Sentence, phrase: NounPhrase, old: str, new: str) -> bool:
        if _PARTITIVES.fullmatch(phrase.preposition):  # In `einer der gründe`, the gender shows.
            return False
        may_be_singular = any(self._share(old, gender) > 2 * UNLIKELY for gender in GENDERS)
        shows_number = phrase.determiner or phrase.preposition in words.PREPOSITIONS
        if may_be_singular and not shows_number and any(w[-1] == "n" for w in phrase.adjectives):
            return False  # Its article may stand further off: `einem ihn enthaltenden mittel`.
        cases = phrase.cases("plural")
        if self._is_dative_only(old):
            cases = {DATIVE}
        elif _is_the_subject(sentence, phrase, self.reader):
            cases = {NOMINATIVE}
        if not new.endswith(("n", "s")):
            return DATIVE not in cases or not old.endswith(("n", "s"))
        return cases == {DATIVE} or not self._is_dative_only(new)

    def _is_dative_only(self, plural: str) -> bool:
        is_dative = self._share(plural, "plural") < self._share(plural, "dative plural") / 2
        return is_dative and plural.endswith("n")

    def _has_adjective_forms(self, noun: str) -> bool:
        """Return whether the noun's ending depends on its article, as in `tote` and `die toten`."""
        if not noun.endswith(("e", "en")):
            return False
        stem = ADJECTIVE_ENDING.sub("", noun)
        return bool(np.isfinite(self._lm.word_scores([f"{stem}er", f"{stem}e", f"{stem}en"])).all())

    def _has_weak_forms(self, noun: str) -> bool:
        """Return whether the noun takes -(e)n outside the nominative, as `präsident` does."""
        return not noun.endswith("n") and self._is_oblique(
            noun + ("n" if noun[-1] == "e" else "en")
        )

    def _is_oblique(self, noun: str) -> bool:
        is_seen = self.tagger[noun].evidence > 0
        return is_seen and noun.endswith("en") and self._share(noun, "genitive") > 2 * UNLIKELY

    def _verb_fits(self, sentence: Sentence, at: int, new: str, kind: str) -> bool:
        if sentence.at(at - 1) == "zu":
            return not self._is_separable(new) or self._lm.attraction([("zu", new)])[0] > 0
        following = sentence.at(at + 1)
        ends_clause = following in words.CLAUSE_ENDS or following in words.AUXILIARIES
        if kind == "infinitive" and ends_clause:
            return True
        is_final = ends_clause and self._is_separable(sentence.tokens[at])
        return not (may_have_particle(sentence, at) or (self._is_separable(new) and not is_final))

    def _starts_with_particle(self, verb: str) -> bool:
        found = _SEPARABLE.fullmatch(verb)
        return found is not None and bool(np.isfinite(self._lm.word_scores([found[1]])[0]))

    def _particle_share(self, verb: str) -> float:
        """Return how much of a verb's use has a particle, which a main clause would split off."""
        counts = 10 ** self._lm.word_scores([verb, *(p + verb for p in sorted(words.PARTICLES))])
        return float(counts[1:].sum() / counts.sum()) if counts.any() else 0.0


def _have_same_inflection(old: str, new: str) -> bool:
    """Return whether two adjectives agree in their ending and their degree."""
    endings = [found and found[0] for found in map(ADJECTIVE_ENDING.search, (old, new))]
    return endings[0] == endings[1] and all(
        bool(degree.fullmatch(old)) == bool(degree.fullmatch(new))
        for degree in (_SUPERLATIVE, _COMPARATIVE)
    )


def _is_the_subject(sentence: Sentence, phrase: NounPhrase, reader: Reader) -> bool:
    """Return whether a bare plural opens its sentence, and a plural verb follows it."""
    verb = sentence.at(phrase.start + 1)
    is_bare = phrase.start == 0 and not (phrase.determiner or phrase.adjectives)
    is_plural = verb == "sind" or verb.endswith("n")
    is_verb = reader.is_finite(verb) or reader.is_a(verb, "infinitive")
    return is_bare and is_plural and is_verb and verb not in ("wurden", "werden")


def _may_be_referred_to(sentence: Sentence, phrase: NounPhrase, noun: int, gender: str) -> bool:
    """Return whether a word outside the noun phrase may show the noun's gender."""
    if sentence.at(phrase.start - 1) == "," or sentence.at(noun + 1) in ("und", "oder"):
        return True  # The article may be a relative pronoun, or serve two nouns.
    later = sentence.lower[noun + 1 :]
    after_commas = (later[at + 1 : at + 3] for at, token in enumerate(later) if token == ",")
    pronouns, relative = _PRONOUNS[gender]
    return any(map(pronouns.fullmatch, later)) or any(
        not relative.isdisjoint(opening) for opening in after_commas
    )


def may_swap(old: str, new: str, *, any_phrase: bool) -> bool:
    """Return whether two phrases in lower case are of a kind that can ever replace each other.

    With `any_phrase`, two phrases may if they share their facts and their function words.
    """
    if any_phrase and " " in old + new:
        return _fixed_words(old) == _fixed_words(new)
    return all(
        phrase in words.ADVERBIALS or not (" " in phrase or words.is_fixed(phrase))
        for phrase in (old, new)
    )


def _fixed_words(phrase: str) -> list[str]:
    if phrase in words.ADVERBIALS:
        return []
    free = words.PREPOSITIONS - {"ohne"} if " " in phrase else frozenset()
    return [word for word in phrase.split(" ") if words.is_fixed(word) and word not in free]
