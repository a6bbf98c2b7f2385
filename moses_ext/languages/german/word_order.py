"""A main clause has one constituent before its finite verb, and German may choose which."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.clauses import rebuilt_clauses
from moses_ext.languages.german.constituents import (
    FIRST,
    NOUNS,
    START,
    SUBJECT,
    SURE_SUBJECTS,
    can_follow_the_verb,
    goes_on,
    has_scope,
    is_order,
    is_subject,
    move,
    of_subject,
    parts_of,
    refers_back,
    with_genitives,
)
from moses_ext.languages.grammar import Change, Evidence, Ngrams, Part, Sentence

_TO_THE_MIDDLE = re.compile(rf"{START}(?P<first>{FIRST}),?(?P<verb>[Vv]){SUBJECT}(?P<late>[OS]*)")
_TO_THE_FRONT = re.compile(rf"{START}(?P<subject>S|{FIRST})(?P<verb>[Vv])(?P<late>O*)")
_MOVABLE = re.compile(
    rf"(?P<adverb>[Rr])|(?P<phrase>(?:PD?|C){NOUNS}(?:[PC]D?{NOUNS})*+)|(?P<object>D{NOUNS})"
)
_PASSED_OVER = re.compile(rf"D?{NOUNS}|[DRrnS]")
_PAIR = re.compile(
    r"(?<![DAN#Kx])(?P<one>(?P<article>D)?A*N|(?<![Rr])[RA])K(?P<other>(?(article)D)A*N|R|A)"
    r"(?=[.Vv]|,(?!P?D)|$|(?<=A)N)"
)

_BEFORE_ORDERS = words.word_set("bitte zum zur danach anschließend")
_OPENERS = ("ist", "hat", "wird", "kann", "sind", "haben", "werden", "war", "gibt")
_OF_THE_CLAUSE = words.word_set("bereits schon noch wieder")  # These need not bind the next word.
_FOCUSING = words.word_set("nur erst ausschließlich lediglich besonders insbesondere")


def moves(sentence: Sentence, lm: Ngrams) -> list[Change]:
    """Return the other orders of a sentence, with their evidence. A question keeps its order."""
    sentence = with_genitives(sentence)
    found = [*_to_the_middle(sentence), *_to_the_front(sentence, lm), *rebuilt_clauses(sentence)]
    found = [each for each in found if not _is_in_question(sentence, each.parts[0].start)]
    found += _exchanged_pairs(sentence)
    for each in found:
        each.evidence["capitals guessed"] = not sentence.has_capitals
    return found


def _is_in_question(sentence: Sentence, at: int) -> bool:
    return sentence.at(sentence.tags.find(".", at)) == "?"


def _to_the_middle(sentence: Sentence) -> Iterator[Change]:
    """`Heute kommt er.` becomes `Er kommt heute.`"""
    for found in _TO_THE_MIDDLE.finditer(sentence.tags):
        first, verb, early, subject, late = parts_of(found, "first verb early subject late")
        opener, after = sentence.lower[first.start], sentence.tags[late.end : late.end + 1]
        is_adverb, is_object = found["first"] in ("R", "r"), found["first"][0] in "DAN#"
        is_command = is_order(sentence, verb.start)
        if opener in words.STAY_FIRST or opener.startswith("ihr") or has_scope(sentence, first):
            continue
        if is_object and sentence.lower[subject.start] not in SURE_SUBJECTS:
            continue
        if "N" in found["subject"] and sentence.tags[subject.end : subject.end + 2] == ",D":
            continue  # Its relative clause would stay behind.
        if not is_subject(sentence, subject) or goes_on(sentence, subject.end):
            continue
        if is_command and opener not in _BEFORE_ORDERS:  # `Hier sehen Sie` is none.
            continue
        evidence = of_subject(sentence, subject) | {
            "to the middle": 1,
            "moves an adverb": is_adverb,
            "moves an object": is_object,
            "moves several words": found["first"][0] in "Rr" and not is_adverb,
            "subject may go on": "N" in found["subject"] and after in ("A", "K", "U", "x", ","),
        }
        order = [verb, early, subject] if is_command else [subject, verb, early]
        yield move([*order, late, first], evidence)


def _to_the_front(sentence: Sentence, lm: Ngrams) -> Iterator[Change]:
    """`Er kommt heute.` becomes `Heute kommt er.`"""
    for found in _TO_THE_FRONT.finditer(sentence.tags):
        subject, verb, late = parts_of(found, "subject verb late")
        if not can_follow_the_verb(sentence, subject, verb.start):
            continue
        is_light = found["subject"] in ("S", "D") or sentence.at(late.start) != "sich"
        start: int | None = late.end
        while start is not None:
            movable = _MOVABLE.match(sentence.tags, start)
            if movable and (evidence := _of_fronted(sentence, movable, verb, late.end, lm)):
                first = start - 1 if evidence.get("has a focus") else start
                middle = [subject, late] if is_light else [late, subject]
                parts = [Part(first, movable.end()), verb, *middle, Part(late.end, first)]
                yield move(parts, evidence | of_subject(sentence, subject))
            passed = _PASSED_OVER.match(sentence.tags, start)
            start = passed.end() if passed else None


def _of_fronted(
    sentence: Sentence, moved: re.Match[str], verb: Part, middle: int, lm: Ngrams
) -> Evidence:
    """Return the evidence for moving something before the verb, or none if it must stay."""
    (start, end), tags = moved.span(), sentence.tags
    word, before = sentence.lower[start], sentence.lower[start - 1]
    passed, after = tags[middle:start], tags[end : end + 1]
    has_focus = bool(moved["phrase"]) and before in _FOCUSING and len(passed) == 1
    is_bound = before in words.STAY_INSIDE - _OF_THE_CLAUSE and not has_focus
    if word in words.STAY_INSIDE or is_bound or goes_on(sentence, end):
        return {}
    if has_scope(sentence, Part(start, end)) or ("N" in passed and passed[0] != "D"):
        return {}
    evidence: Evidence = {"to the front": 1, "passes something": bool(passed) and not has_focus}
    if moved["adverb"]:
        opens = lm.attraction([("<s>", sentence.tokens[start], each) for each in _OPENERS]) > 0
        is_attribute = word.endswith(("ere", "ige")) or (
            after == "N" and word in ("gestern", "heute")
        )
        is_predicate = after in ("", ".", ",", "v", "V") and tags[verb.start] == "V"
        if not opens.any() or word in words.PARTICLES or is_attribute or is_predicate or passed:
            return {}
        return evidence | {"fronts an adverb": 1, "may grade an adjective": after in ("R", "A")}
    if moved["object"]:
        is_definite = not word.startswith(("ein", "ihr")) and after not in ("P", "C", "U")
        is_object = sentence.lower[verb.start] not in words.COPULAS and start == verb.end
        may_share_subject = re.match("[^.]*[,K]", tags[end:])  # And not the object.
        is_clear = sentence.at(verb.start - 1) in SURE_SUBJECTS and not may_share_subject
        return evidence | {"fronts an object": 1} if is_clear and is_definite and is_object else {}
    prepositions = moved["phrase"].count("P") + moved["phrase"].count("C")
    if after in (",", "K", "x", "A") or prepositions > 2 or passed.endswith("N"):
        return {}  # More may belong to it, or it may belong to the noun before it.
    return evidence | {
        "has a focus": has_focus,
        "passes a negation": "n" in passed,
        "follows an adverb": passed.endswith("R") and not has_focus,
        "may take an object along": "NN" in moved["phrase"],
        "may belong to the verb": moved["phrase"] in ("PN", "CN") and after == "v",
        "fronts two phrases": prepositions > 1,
        "fronts a complement": word in words.GOVERNED_PREPOSITIONS,
    }


def _exchanged_pairs(sentence: Sentence) -> Iterator[Change]:
    """`Übelkeit oder Schwindel` becomes `Schwindel oder Übelkeit`."""
    for found in _PAIR.finditer(sentence.tags):
        one, other = parts_of(found, "one other")
        pair = sentence.lower[one.start : other.end]
        is_alike = found["one"][-1] == found["other"][-1]
        shares_adjective = "A" in found["one"][:-1] and "A" not in found["other"]
        if sentence.lower[one.end] not in ("und", "oder", "sowie") or not is_alike:
            continue
        if shares_adjective or refers_back(sentence, other) or has_scope(sentence, other):
            continue
        if all(word.isalpha() and not words.is_number(word) for word in pair):
            evidence: Evidence = {"exchanges a pair": 1, "pair of nouns": found["one"][-1] == "N"}
            yield move([other, Part(one.end, other.start), one], evidence)
