"""A subordinate clause can stand elsewhere."""

import math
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
    of_what_follows,
    parts_of,
    refers_back,
)
from moses_ext.languages.grammar import Change, Evidence, Ngrams, Part, Sentence

_DEPENDENT = rf"(?:,(?:U|P?D){CLAUSE}[Vv])?"  # Such a clause goes along with the one before it.
_CLAUSE_FIRST = re.compile(
    rf"{START}(?P<clause>[UP]{CLAUSE}[Vv]{_DEPENDENT}),(?P<then>r?)(?P<verb>[Vv]){SUBJECT}"
    rf"(?P<rest>{CLAUSE})(?=\.|$)"
)
_CLAUSE_LAST = re.compile(
    rf"{START}(?P<subject>S|{FIRST})?(?P<verb>[Vv])(?P<rest>{CLAUSE}),"
    rf"(?P<clause>[UP]{CLAUSE}[Vv]{_DEPENDENT})(?=\.|$)"
)
_CONTENT_LAST = re.compile(
    rf"{START}(?P<subject>S|{FIRST})(?P<verb>[Vv])(?P<rest>{MIDDLE}v?V*),"
    rf"(?P<clause>U{CLAUSE}[Vv]|{MIDDLE}v)(?=\.|$)"
)
_RELATIVE = rf"(?P<clause>,P?D[SOPCDRrn]{MIDDLE}(?<!P)v?V*[Vv])"
_RELATIVE_INSIDE = re.compile(rf"(?<=[NQ]){_RELATIVE}(?P<comma>,)(?P<verbs>n?R?vV*)(?=\.|$)")
_RELATIVE_OUTSIDE = re.compile(rf"(?<=[NQ])(?P<verbs>vV*){_RELATIVE}(?=\.|$)")
_TWO_CLAUSES = re.compile("K(?!D?A*[N#])|[Vv]K")

# A clause with `was` may tell more of a word, or of the whole clause before it, so it stays.
_CONTENT = words.word_set("dass ob wie wer wo wann warum")
_ADVERBIAL = words.word_set(
    "wenn falls sofern weil da obwohl nachdem bevor sobald solange um damit"
)


def rebuilt_clauses(sentence: Sentence, lm: Ngrams) -> Iterator[Change]:
    """Yield the moves of whole clauses."""
    yield from _to_the_end(sentence, lm)
    for rule in (_to_the_front, _content_to_the_front, _relative_clauses):
        yield from rule(sentence)


def _to_the_end(sentence: Sentence, lm: Ngrams) -> Iterator[Change]:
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
            "two clauses": _TWO_CLAUSES.search(found["rest"]) is not None,
            "moves two clauses": "," in found["clause"],
        }
        evidence |= of_what_follows(sentence, subject, lm)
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
        if sentence.at(found.start() - 1) == ",":
            continue  # There it would seem to belong to the clause before.
        is_instruction = "N" in (found["subject"] or "") and not found["rest"]  # `Datei öffnen`.
        if is_instruction or not (found["subject"] or is_order(sentence, verb.start)):
            continue
        evidence = of_subject(sentence, subject) | {
            "clause to the front": 1,
            "clause is negated": "n" in found["rest"],
            "refers back": refers_back(sentence, clause),
            "two clauses": _TWO_CLAUSES.search(found["rest"]) is not None,
            "moves two clauses": "," in found["clause"],
        }
        yield move([clause, Part(rest.end, rest.end + 1), verb, subject, rest], evidence)


def _content_to_the_front(sentence: Sentence) -> Iterator[Change]:
    """`Es ist unklar, ob es regnet.` becomes `Ob es regnet, ist unklar.`"""
    for found in _CONTENT_LAST.finditer(sentence.tags):
        subject, verb, rest, clause = parts_of(found, "subject verb rest clause")
        opener, others = sentence.lower[clause.start], sentence.lower[verb.start : rest.end]
        has_zu = "zu" in " ".join(sentence.lower[clause.end - 2 : clause.end])
        is_infinitive = (
            has_zu and found["clause"][0] != "U" and opener not in ("um", "ohne", "anstatt")
        )
        is_filler = sentence.lower[subject.start] == "es"
        if not (opener in _CONTENT or (is_infinitive and is_filler)):
            continue
        if any(
            word in words.CORRELATES or word == "es" or words.points_back(word) for word in others
        ):
            continue
        has_predicate = sentence.lower[verb.start] in words.COPULAS and bool(found["rest"])
        must_stay_first = is_filler or has_predicate or found["subject"] == "D"
        if is_filler and re.search("[RvN]", found["rest"]) and "gibt" not in others:
            subject = subject._replace(words=[])
        elif must_stay_first or not can_follow_the_verb(sentence, subject, verb.start):
            continue
        evidence: Evidence = {
            "content to the front": 1,
            "drops es": is_filler,
            "fronts dass": opener == "dass" and not is_filler,
            "fronts a report": sentence.lower[verb.start].startswith("sag"),
            "fronts an infinitive": is_infinitive,
            "may belong to a noun": "N" in found["rest"],
            "leaves only a pronoun": not found["rest"] and found["subject"] == "S",
        }
        yield move([clause, Part(rest.end, rest.end + 1), verb, subject, rest], evidence)


def _relative_clauses(sentence: Sentence) -> Iterator[Change]:
    """`hat den Hund, der bellt, gesehen` becomes `hat den Hund gesehen, der bellt`, and back."""
    for found in _RELATIVE_INSIDE.finditer(sentence.tags):
        clause, comma, verbs = parts_of(found, "clause comma verbs")
        yield move([comma._replace(words=[]), verbs, clause], {"relative clause to the end": 1})
    for found in _RELATIVE_OUTSIDE.finditer(sentence.tags):
        clause, verbs = parts_of(found, "clause verbs")
        evidence: Evidence = {"relative clause to its noun": 1}
        evidence["length of the relative clause"] = math.log(len(found["clause"]))
        # The verbs count as replaced, since another tense would leave nothing after the comma.
        closing = verbs._replace(words=[",", *sentence.inner[verbs.start : verbs.end]])
        yield move([clause, closing], evidence)
