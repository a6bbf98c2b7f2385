"""The subject of a main clause can take the first place from another constituent."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.constituents import (
    FIRST,
    START,
    SUBJECT,
    SURE_SUBJECTS,
    goes_on,
    has_scope,
    is_order,
    is_subject,
    move,
    of_subject,
    parts_of,
)
from moses_ext.languages.grammar import Change, Sentence

_CLAUSE = re.compile(rf"{START}(?P<first>{FIRST}),?(?P<verb>[Vv]){SUBJECT}(?P<late>[OS]*)")

_BEFORE_ORDERS = words.word_set("bitte zum zur danach anschließend")


def subject_first(sentence: Sentence) -> Iterator[Change]:
    """`Heute kommt er.` becomes `Er kommt heute.`"""
    for found in _CLAUSE.finditer(sentence.tags):
        first, verb, early, subject, late = parts_of(found, "first verb early subject late")
        opener, after = sentence.lower[first.start], sentence.tags[late.end : late.end + 1]
        is_adverb, is_object = found["first"] in ("R", "r"), found["first"][0] in "DAN#"
        is_command = is_order(sentence, verb.start)
        if opener in words.STAY_FIRST | words.QUOTES or opener.startswith("ihr"):
            continue
        is_definite = found["subject"] == "S" or sentence.lower[subject.start].startswith("d")
        if has_scope(sentence, first) and not (is_definite and found["first"][0] in "PC"):
            continue
        if is_object and sentence.lower[subject.start] not in SURE_SUBJECTS:
            continue
        if "N" in found["subject"] and re.match(",[^U]", sentence.tags[subject.end :]):
            continue  # Its relative clause or its apposition would stay behind.
        if re.match(",[Vv]", sentence.tags[late.end :]):
            continue  # In `Daher, glaube ich, muss er`, the first word belongs to the next verb.
        if not is_subject(sentence, subject) or goes_on(sentence, subject.end):
            continue
        if is_command and opener not in _BEFORE_ORDERS:  # `Hier sehen Sie` is none.
            continue
        evidence = of_subject(sentence, subject) | {
            "to the middle": 1,
            "moves a quantity": has_scope(sentence, first),
            "moves an adverb": is_adverb,
            "moves an object": is_object,
            "moves several words": found["first"][0] in "Rr" and not is_adverb,
            "subject may go on": "N" in found["subject"] and after in ("A", "K", "U", "x", ","),
        }
        order = [verb, early, subject] if is_command else [subject, verb, early]
        yield move([*order, late, first], evidence)
