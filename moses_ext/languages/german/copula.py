"""A clause that says what something is can be turned round, or take `es handelt sich um`."""

import re
from collections.abc import Iterator

from moses_ext.languages.german.cases import declined
from moses_ext.languages.german.constituents import (
    END,
    FIRST,
    NOUNS,
    PHRASE,
    START,
    added,
    can_follow_the_verb,
    has_scope,
    move,
    parts_of,
)
from moses_ext.languages.german.inflection import Inflection
from moses_ext.languages.german.noun_phrases import ACCUSATIVE, DATIVE, NOMINATIVE
from moses_ext.languages.grammar import Change, Evidence, Sentence

_EQUATION = re.compile(
    rf"{START}(?P<subject>S|{FIRST})(?P<verb>V)(?P<early>[Rr]*)"
    rf"(?P<predicate>D?{NOUNS}(?:{PHRASE})*+){END}"
)
_HANDELT = {"ist": "handelt", "sind": "handelt", "war": "handelte", "waren": "handelte"}
_FOR_PRONOUNS = {"das": "dabei", "dies": "hierbei"}


def other_equations(sentence: Sentence, inflection: Inflection) -> Iterator[Change]:
    """Yield the other wordings of each clause such as `Das Ziel ist ein Plan.`"""
    for found in _EQUATION.finditer(sentence.tags):
        subject, verb = parts_of(found, "subject verb")
        if sentence.lower[verb.start] in _HANDELT and can_follow_the_verb(
            sentence, subject, verb.start
        ):
            yield from _turned(sentence, found)
            yield from _with_handeln(sentence, found, inflection)


def _turned(sentence: Sentence, found: re.Match[str]) -> Iterator[Change]:
    """`Das Ziel ist Ruhe.` becomes `Ruhe ist das Ziel.`"""
    subject, verb, predicate = parts_of(found, "subject verb predicate")
    is_definite = sentence.lower[subject.start] in ("der", "die", "das") and "N" in found["subject"]
    is_a_kind = sentence.lower[predicate.start].startswith("ein") or has_scope(sentence, predicate)
    if is_definite and not (found["early"] or is_a_kind or sentence.at(predicate.end) == ","):
        yield move([predicate, verb, subject], {"turns an equation": 1})


def _with_handeln(
    sentence: Sentence, found: re.Match[str], inflection: Inflection
) -> Iterator[Change]:
    """`Das Ziel ist ein Plan.` becomes `Bei dem Ziel handelt es sich um einen Plan.`"""
    subject, verb, early, predicate = parts_of(found, "subject verb early predicate")
    word, opener = sentence.lower[verb.start], sentence.lower[subject.start]
    new = declined(sentence, predicate.start, (NOMINATIVE, ACCUSATIVE), inflection)
    is_plural = word in ("sind", "waren")
    old = declined(sentence, subject.start, (NOMINATIVE, DATIVE), inflection, is_plural)
    if new is None or found["predicate"][0] not in "DA":
        return
    if found["subject"] == "D" and opener in _FOR_PRONOUNS:
        parts = [subject._replace(words=[_FOR_PRONOUNS[opener]])]
    elif old:
        parts = [added(subject.start, "bei"), *old.until(subject.end)]
    else:
        return
    parts += [verb._replace(words=[_HANDELT[word], "es", "sich"]), early, added(early.end, "um")]
    evidence: Evidence = {
        "handelt sich um": 1,
        "handelt sich after a pronoun": not old,
        "handelt sich um a kind": sentence.lower[predicate.start].startswith(("ein", "kein")),
        "handelt sich in the past": word.startswith("war"),
    }
    yield move([*parts, *new.until(predicate.end)], evidence)
