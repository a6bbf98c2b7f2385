"""A subordinate clause can stand elsewhere, and a condition can do without its conjunction."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.constituents import (
    CLAUSE,
    FIRST,
    MIDDLE,
    START,
    SUBJECT,
    can_follow_the_verb,
    goes_on,
    is_order,
    is_subject,
    move,
    of_subject,
    parts_of,
    refers_back,
)
from moses_ext.languages.grammar import Change, Part, Sentence

_CLAUSE_FIRST = re.compile(
    rf"{START}(?P<clause>[UP]{CLAUSE}[Vv]),(?P<then>r?)(?P<verb>[Vv]){SUBJECT}"
    rf"(?P<rest>{CLAUSE})(?=\.|$)"
)
_CLAUSE_LAST = re.compile(
    rf"{START}(?P<subject>S|{FIRST})?(?P<verb>[Vv])(?P<rest>{CLAUSE}),"
    rf"(?P<clause>[UP]{CLAUSE}[Vv])(?=\.|$)"
)
_CONDITION = re.compile(
    rf"{START}U(?=[SODAN])(?P<middle>{MIDDLE}(?:P?v)?V*)(?P<verb>[Vv])"
    r"(?P<comma>,)(?P<then>r?)(?P<next>[Vv])(?=[SODANPCRr])"
)

_ADVERBIAL = words.word_set(
    "wenn falls sofern weil da obwohl nachdem bevor sobald solange um damit"
)
_MAY_BE_SEPARABLE = tuple(words.PARTICLES | {"unter", "wieder", "voll", "sicher", "dazu", "fehl"})


def rebuilt_clauses(sentence: Sentence) -> Iterator[Change]:
    """Yield the moves of whole clauses, and of their verbs."""
    for rule in (_to_the_end, _to_the_front, _without_wenn):
        yield from rule(sentence)


def _to_the_end(sentence: Sentence) -> Iterator[Change]:
    """`Wenn es regnet, bleibe ich.` becomes `Ich bleibe, wenn es regnet.`"""
    for found in _CLAUSE_FIRST.finditer(sentence.tags):
        clause, verb, early, subject, rest = parts_of(found, "clause verb early subject rest")
        if sentence.lower[clause.start] not in _ADVERBIAL | {"als", "während"}:
            continue
        if found["then"] and sentence.lower[verb.start - 1] not in ("dann", "so"):
            continue
        if not is_subject(sentence, subject) or goes_on(sentence, subject.end):
            continue
        evidence = of_subject(sentence, subject) | {
            "clause to the end": 1,
            "refers back": refers_back(sentence, Part(verb.start, rest.end)),
            "two clauses": "K" in found["rest"],
        }
        order = [verb, early, subject] if is_order(sentence, verb.start) else [subject, verb, early]
        yield move([*order, rest, Part(clause.end, clause.end + 1), clause], evidence)


def _to_the_front(sentence: Sentence) -> Iterator[Change]:
    """`Ich bleibe, wenn es regnet.` becomes `Wenn es regnet, bleibe ich.`"""
    for found in _CLAUSE_LAST.finditer(sentence.tags):
        verb, rest, clause = parts_of(found, "verb rest clause")
        subject, others = Part(found.start(), verb.start), sentence.lower[rest.start : rest.end]
        if sentence.lower[clause.start] not in _ADVERBIAL or words.CORRELATES & set(others):
            continue
        if found["subject"] and not can_follow_the_verb(sentence, subject, verb.start):
            continue
        is_instruction = "N" in (found["subject"] or "") and not found["rest"]  # `Datei öffnen`.
        if is_instruction or not (found["subject"] or is_order(sentence, verb.start)):
            continue
        evidence = of_subject(sentence, subject) | {
            "clause to the front": 1,
            "clause is negated": "n" in found["rest"],
            "refers back": refers_back(sentence, clause),
            "two clauses": "K" in found["rest"],
        }
        yield move([clause, Part(rest.end, rest.end + 1), verb, subject, rest], evidence)


def _is_whole_verb(sentence: Sentence, verb: Part) -> bool:
    """Return whether a clause's last word is a finite verb that needs no particle left behind."""
    word, follows_zu = sentence.lower[verb.start], sentence.at(verb.start - 1) == "zu"
    return not (follows_zu or word.startswith(_MAY_BE_SEPARABLE))


def _without_wenn(sentence: Sentence) -> Iterator[Change]:
    """`Wenn es regnet, bleibe ich.` becomes `Regnet es, so bleibe ich.`"""
    for found in _CONDITION.finditer(sentence.tags):
        middle, verb, comma, then, following = parts_of(found, "middle verb comma then next")
        opener = Part(found.start(), middle.start, [])
        if sentence.at(opener.start) in ("wenn", "falls") and _is_whole_verb(sentence, verb):
            then = then if found["then"] else then._replace(words=["so"])
            evidence = {"drops wenn": 1.0, "is a full verb": found["verb"] == "v"}
            yield move([verb, opener, middle, comma, then, following], evidence)
