"""These rules fit a new word into the place of an old one, and inflect what depends on it."""

import re
from collections.abc import Sequence

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.conjugation import Conjugation
from moses_ext.languages.german.fixed_places import is_protected
from moses_ext.languages.german.forms import FORM_NUMBER, FORMS, shares
from moses_ext.languages.german.inflection import Inflection, have_same_inflection
from moses_ext.languages.german.noun_phrases import (
    ACCUSATIVE,
    DATIVE,
    GENDERS,
    GENITIVE,
    NOMINATIVE,
    NounPhrase,
    noun_phrase,
)
from moses_ext.languages.german.reading import UNLIKELY, Reader, clause_before, place_of_particle
from moses_ext.languages.grammar import Change, Evidence, Part, Sentence

_LEAST_AGREEMENT = 0.3
_SURELY_A_NOUN = 0.7
# These may refer back to a noun of each gender: anywhere after it, and after a comma.
_PRONOUNS = {
    gender: (re.compile(anywhere), words.word_set(relative))
    for gender, anywhere, relative in (
        ("masculine", "er|ihn|ihm|dessen|(sein|welch|dies|jen)(e[mnrs]?)?", "der den dem"),
        ("feminine", "sie|deren|(ihr|welch|dies|jen)(e[mnrs]?)?", "die der"),
        ("neuter", "es|ihm|dessen|(sein|welch|dies|jen)(e[mnrs]?)?", "das dem"),
    )
}
_PARTITIVES = re.compile("(ein|kein|jed)e[mnrs]?")
_AFTER_A_PARTICIPLE = words.COPULAS | words.word_set("worden hat haben hatte hatten")
_BEFORE_AN_INFINITIVE = words.word_set("zu wird werden würde würden")
_DURATION = re.compile("(sekunde|minute|stunde|tage|woche|monate|jahre)n?")
_JOINS_NOUNS = re.compile(r"(?<=N)K(?=[PC]?D?A*N+(?:[,.PC]|[vV]+[,.]|$))")
_SIMPLE_REST = re.compile(r"[DPCAN#SORrn]+(?=\.|,U|$)")


class Fitter:
    """Each method returns the parts that a swap changes, or none if the new word does not fit."""

    def __init__(self, reader: Reader, inflection: Inflection, conjugation: Conjugation) -> None:
        self._reader, self._inflection, self._conjugation = reader, inflection, conjugation

    def swap(self, sentence: Sentence, part: Part, is_listed: bool) -> Change | None:
        """Fit a part's new words into the sentence, or return None if grammar forbids them."""
        assert part.words is not None
        if is_protected(sentence, part.start, part.end):
            return None
        evidence: Evidence = {
            "stands alone": part.start in sentence.starts and sentence.at(part.end) == ",",
            "before a number": sentence.tags.startswith("#", part.end),
            "line has no verb": "v" not in sentence.tags.lower(),
        }
        tags = sentence.tags[part.start : part.end]
        is_split = sentence.headwords[part.start] != sentence.tokens[part.start]
        if len(tags) == 1 and len(part.words) > 1 and not _phrase_fits(sentence, part):
            return None
        if len(tags) > 1 or len(part.words) > 1:
            parts = [] if is_split else self._phrase(sentence, part, is_listed)
        elif tags in "NARv" or is_split:
            parts = self._word(sentence, part.start, part.words[0], is_listed, evidence)
        else:
            parts = (
                [part] if _small_word_fits(sentence, part.start, part.words[0], evidence) else []
            )
        return Change(parts, evidence) if parts else None

    def _phrase(self, sentence: Sentence, part: Part, is_listed: bool) -> list[Part]:
        assert part.words is not None
        old = " ".join(sentence.lower[part.start : part.end])
        takes_a_complement = sentence.at(part.end) in words.GENITIVE_STARTS | {"von"}
        ends_in_noun = sentence.tags[part.end - 1] == "N"
        if ends_in_noun and takes_a_complement and (old in words.ADVERBIALS or not is_listed):
            return []
        shows_capitals = any(word != word.lower() for word in part.words)
        if shows_capitals or (is_listed and part.words[0] not in words.PREPOSITIONS):
            return [part]
        new = list(part.words)
        for at in range(1, len(new)):
            follows_article = new[at - 1] in words.DETERMINERS or new[at - 1] in words.CONTRACTIONS
            is_last_open = all(map(words.is_function_word, new[at + 1 :]))
            is_noun = is_last_open and self._reader.shares(new[at])["N"] > _SURELY_A_NOUN
            if is_noun or (follows_article and at == len(new) - 1 and new[at - 1] != "am"):
                new[at] = new[at].capitalize()
        return [part._replace(words=new)]

    def _word(
        self, sentence: Sentence, at: int, new: str, is_listed: bool, evidence: Evidence
    ) -> list[Part]:
        old, is_noun = sentence.tokens[at], sentence.tags[at] == "N"
        if is_listed and new[0].isupper() and not is_noun:
            return []
        if sentence.tags[at] == "A" and not have_same_inflection(old, new):
            return []
        if _must_be_finite(sentence, at) and self._can_only_be_a_participle(new):
            return []
        new = self._inflection.spelt(new)
        context = self._reader.context(sentence, at)
        of_old = self._reader.forms(old) * context
        form = FORMS[int(of_old.argmax())]
        is_finite = form.kind == "finite" or sentence.headwords[at] != old
        separated = self._reader.separated(new) if is_finite else None
        agreement = float(shares(of_old) @ self._inflection.agreement(old, new))
        if separated:
            of_verb = float(shares(of_old) @ self._inflection.agreement(old, separated[1]))
            agreement = max(agreement, of_verb)
        if is_noun:
            parts = self._noun(sentence, at, new, form.name, evidence)
            agreement = 1 if evidence.get("inflected") else agreement
        elif sentence.tags[at] in "vV":
            parts = self._verb(sentence, at, new, is_finite, evidence)
        else:
            parts = [Part(at, at + 1, [new])]
        evidence[form.kind] = 1
        evidence["disagreement"] = 1 - agreement
        is_unknown = self._inflection.is_unknown(old) or self._inflection.is_unknown(new)
        return parts if agreement >= _LEAST_AGREEMENT or (is_listed and is_unknown) else []

    def _noun(
        self, sentence: Sentence, at: int, new: str, form: str, evidence: Evidence
    ) -> list[Part]:
        old, inflection = sentence.tokens[at], self._inflection
        phrase, alone = noun_phrase(sentence, at), [Part(at, at + 1, [new.capitalize()])]
        if sentence.tags[at - 1 : at] == "N" and at - 1 not in sentence.starts:
            return []  # It may be a family name.
        evidence["beside a name"] = "N" in sentence.tags[max(at - 1, 0) : at + 2].replace(
            "N", "", 1
        )
        evidence["bare noun"] = form in GENDERS and not (phrase.determiner or phrase.adjectives)
        if "plural" in form:
            return alone if self._plural_fits(sentence, phrase, old, new) else []
        gender = inflection.gender(new)
        if form == "genitive" and gender == "feminine":
            form = "masculine"  # A neuter noun has the same words before it.
        elif form not in GENDERS:
            return alone if old.endswith("s") == new.endswith("s") else []
        cases = phrase.cases(form)
        if inflection.is_weak_noun(new) and cases != {NOMINATIVE}:
            return []
        if inflection.is_oblique(new) and not inflection.is_oblique(old):
            return []
        if gender is None or gender == form:
            return alone
        if _may_be_referred_to(sentence, phrase, at, form):
            return []
        if not phrase.determiner:
            return [] if phrase.adjectives or "N" in sentence.tags[at - 1 : at] else alone
        if len({phrase.declined(gender, case) for case in cases}) > 1:
            cases &= _likely_cases(sentence, phrase)
            evidence["case guessed"] = 1
        wordings = {phrase.declined(gender, case) for case in cases}
        noun = inflection.genitive(new) if GENITIVE in cases else new
        if len(wordings) != 1 or noun is None:
            return []
        evidence["inflected"] = 1
        leading = list(wordings.pop())
        if sentence.inner[phrase.start][0].isupper():  # The polite `Ihr`.
            leading[0] = leading[0].capitalize()
        return [Part(phrase.start, at + 1, [*leading, noun.capitalize()])]

    def _plural_fits(self, sentence: Sentence, phrase: NounPhrase, old: str, new: str) -> bool:
        inflection = self._inflection
        if _PARTITIVES.fullmatch(phrase.preposition):  # In `einer der gründe`, the gender shows.
            return False
        forms = self._reader.forms(old)
        may_be_singular = any(forms[FORM_NUMBER[gender]] > 2 * UNLIKELY for gender in GENDERS)
        shows_number = phrase.determiner or phrase.preposition in words.PREPOSITIONS
        if may_be_singular and not shows_number and any(w[-1] == "n" for w in phrase.adjectives):
            return False  # Its article may stand further off: `einem ihn enthaltenden mittel`.
        cases = phrase.cases("plural")
        if inflection.is_dative_only(old):
            cases = {DATIVE}
        elif not clause_before(sentence, phrase.start):
            cases -= {DATIVE}
        if not new.endswith(("n", "s")):
            return DATIVE not in cases or not old.endswith(("n", "s"))
        return cases == {DATIVE} or not inflection.is_dative_only(new)

    def _is_participle(self, sentence: Sentence, at: int) -> bool:
        word, conjugation = sentence.lower[at], self._conjugation
        if sentence.at(at + 1) not in _AFTER_A_PARTICIPLE or conjugation.of_infinitive(word):
            return False
        return conjugation.of_participle(word) is not None

    def _can_only_be_a_participle(self, word: str) -> bool:
        verb = self._conjugation.of_participle(word)
        if verb is None:
            return False
        return verb.participle.startswith("ge") and not verb.infinitive.startswith("ge")

    def _verb(
        self, sentence: Sentence, at: int, new: str, is_finite: bool, evidence: Evidence
    ) -> list[Part]:
        """A main clause splits a separable verb, and ends in its particle."""
        if self._is_participle(sentence, at) and not self._conjugation.of_participle(new):
            return []
        around: Sequence[str] = [*clause_before(sentence, at), *sentence.lower[at + 1 : at + 3]]
        evidence["reflexive"] = not words.REFLEXIVES.isdisjoint(around)
        evidence["has a preposition"] = not words.GOVERNED_PREPOSITIONS.isdisjoint(around)
        separated, whole = self._reader.separated(new), [Part(at, at + 1, [new])]
        if separated and separated[0] in words.SOMETIMES_INSEPARABLE:
            return [] if is_finite or sentence.at(at - 1) == "zu" else whole
        if sentence.at(at - 1) == "zu":
            return [Part(at - 1, at + 1, ["zu".join(separated)])] if separated else whole
        particle, verb = separated or ("", new)
        if place := place_of_particle(sentence, at):
            evidence["separable"] = 1
            return [Part(at, at + 1, [verb]), Part(place, place + 1, particle.split())]
        is_last = sentence.tags[at + 1 : at + 2] in ",.VK"
        if is_last and (not is_finite or "U" in sentence.tags[:at] or "," in sentence.tags[:at]):
            return whole
        if _may_have_particle(sentence, at):
            return []
        if separated is None:
            return whole
        rest = _SIMPLE_REST.match(sentence.tags, at + 1)
        if rest is None or not is_finite or "V" in sentence.tags[:at]:
            return []
        evidence["separable"] = 1
        return [Part(at, at + 1, [verb]), Part(rest.end(), rest.end(), [particle])]


def _phrase_fits(sentence: Sentence, part: Part) -> bool:
    """Return whether what follows one word suits the last of the several that replace it."""
    assert part.words is not None
    at, last = part.start, part.words[-1]
    tag, after, word_after = sentence.tags[at], sentence.tags[at + 1 :], sentence.at(at + 1)
    if tag == "P" and last == "als":  # `über` is `mehr als` before a number, but not `3 Wochen`.
        return after.startswith("#") and not _DURATION.fullmatch(sentence.at(at + 2))
    if tag == "P" and not words.is_function_word(last.lower()):  # `im Verlauf` takes a genitive.
        return word_after.endswith(("er", "es"))
    if tag == "v" and last in words.DATIVE_PREPOSITIONS:  # As in `liegt bei`.
        return re.match("[Rr]*#", after) is not None
    if tag == "v" and last in words.PARTICLES:  # As in `fing an`.
        return word_after == "," and words.SUBORDINATORS.isdisjoint(clause_before(sentence, at))
    if sentence.lower[at] == "etwas":  # As a pronoun it is not `ein wenig`.
        return after.startswith(("R", "A", "N"))
    return True


def _small_word_fits(sentence: Sentence, at: int, new: str, evidence: Evidence) -> bool:
    """Return whether a word of a closed class has the role in which it has synonyms."""
    word, tags = sentence.lower[at], sentence.tags
    evidence["conjunction" if tags[at] in "KU" else "small word"] = 1
    if word in words.ARTICLES:
        return tags[at + 1 : at + 2] in ("v", "V") and "," not in tags[at - 1 : at]
    if word == "und":
        evidence["role is sure"] = 1
        is_paired = not {"zwischen", "sowohl", "sowie"}.isdisjoint(sentence.lower)
        return _JOINS_NOUNS.match(tags, at) is not None and not is_paired
    if word == "alle":  # `alle 14 Tage` tells how often.
        return not tags.startswith("#", at + 1)
    if word == "oder":
        return "entweder" not in sentence.lower[:at]
    if word == "wollen":  # `möchten` is no infinitive.
        return _BEFORE_AN_INFINITIVE.isdisjoint(clause_before(sentence, at))
    if word == "wenn":  # `jedes Mal, wenn` and `als wenn` state no condition.
        return {"mal", "immer", "als"}.isdisjoint(sentence.lower[max(at - 2, 0) : at])
    if word == "aber":  # An adverb can stand for it only inside a clause, and `doch` only before.
        return (sentence.at(at - 1) in words.CLAUSE_ENDS) == (new in words.COORDINATORS)
    return True


def _must_be_finite(sentence: Sentence, at: int) -> bool:
    """Return whether the word ends a subordinate clause that has no auxiliary."""
    clause = clause_before(sentence, at)
    if not clause or sentence.tags[at + 1 : at + 2] not in (",", "."):
        return False
    # These also start a phrase without a finite verb, such as `wie oben gezeigt`.
    is_subordinate = clause[0] in words.SUBORDINATORS - {"als", "wie", "falls", "sofern", "soweit"}
    return is_subordinate and words.AUXILIARIES.isdisjoint(clause)


def _may_have_particle(sentence: Sentence, verb: int) -> bool:
    """Return whether some later clause ends in a particle, which may be a part of the verb."""
    later = range(verb + 1, len(sentence.lower))
    return any(
        sentence.lower[at] in words.PARTICLES and sentence.at(at + 1) in words.CLAUSE_ENDS
        for at in later
    )


def _likely_cases(sentence: Sentence, phrase: NounPhrase) -> set[int]:
    """Return the cases that a phrase's place suggests, where its own words leave a doubt."""
    clause = clause_before(sentence, phrase.start)
    if phrase.preposition in words.PREPOSITIONS:
        return {GENITIVE} if phrase.preposition in words.GENITIVE_PREPOSITIONS else set()
    if sentence.tags[phrase.start - 1 : phrase.start] == "N" and phrase.determiner.endswith("er"):
        return {GENITIVE}
    if words.COPULAS.isdisjoint(sentence.lower) and not (words.SUBJECTS - {"es"}).isdisjoint(
        clause
    ):
        return {ACCUSATIVE}
    return {NOMINATIVE} if not clause and "S" not in sentence.tags else set()


def _may_be_referred_to(sentence: Sentence, phrase: NounPhrase, noun: int, gender: str) -> bool:
    """Return whether a word outside the noun phrase may show the noun's gender."""
    if sentence.at(phrase.start - 1) == "," or sentence.at(noun + 1) in ("und", "oder"):
        return True  # The article may be a relative pronoun, or serve two nouns.
    later = sentence.inner[noun + 1 :]
    after_commas = (later[at + 1 : at + 3] for at, token in enumerate(later) if token == ",")
    pronouns, relative = _PRONOUNS[gender]
    return any(map(pronouns.fullmatch, later)) or any(
        not relative.isdisjoint(opening) for opening in after_commas
    )
