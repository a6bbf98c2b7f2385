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
    of_what_follows,
    opening_share,
    parts_of,
)
from moses_ext.languages.grammar import Change, Ngrams, Part, Sentence

_CLAUSE = re.compile(rf"{START}(?P<first>{FIRST}),?(?P<verb>[Vv]){SUBJECT}(?P<late>[OS]*)")

_BEFORE_ORDERS = words.word_set("bitte zum zur danach anschließend")
_OF_THE_READER = words.word_set("finden sehen erhalten können müssen dürfen sollten")
_ADVERB_ENDINGS = ("lich", "ig", "isch", "weise", "end", "iv", "ell", "t", "s")


def subject_first(sentence: Sentence, lm: Ngrams) -> Iterator[Change]:
    """`Heute kommt er.` becomes `Er kommt heute.`"""
    for found in _CLAUSE.finditer(sentence.tags):
        first, verb, early, subject, late = parts_of(found, "first verb early subject late")
        opener = sentence.lower[first.start]
        is_adverb, is_object = found["first"] in ("R", "r"), found["first"][0] in "DAN#"
        is_command = is_order(sentence, verb.start) and not is_object
        if opener in words.STAY_FIRST | words.QUOTES or opener.startswith("ihr"):
            continue
        if found["first"] == "R" and _may_be_a_noun(sentence, first.start, lm):
            continue
        is_definite = found["subject"] == "S" or sentence.lower[subject.start].startswith("d")
        if has_scope(sentence, first) and not (is_definite and found["first"][0] in "PC"):
            continue
        if is_object and not _is_surely_the_subject(sentence, subject, verb):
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
        }
        evidence |= of_what_follows(sentence, subject, lm)
        order = [verb, early, subject] if is_command else [subject, verb, early]
        yield move([*order, late, first], evidence)


def _may_be_a_noun(sentence: Sentence, at: int, lm: Ngrams) -> bool:
    """Return whether a first word, whose capital tells nothing, shows no sign of an adverb."""
    word = sentence.lower[at]
    if word in words.PLAIN_ADVERBS or word.endswith(_ADVERB_ENDINGS):
        return False
    return not opening_share(sentence, at, lm)


def _is_surely_the_subject(sentence: Sentence, pronoun: Part, verb: Part) -> bool:
    """Return whether a pronoun after an object and its verb can be nothing but their subject."""
    if sentence.inner[pronoun.start] == "Sie":
        return sentence.lower[verb.start] in _OF_THE_READER
    return sentence.lower[pronoun.start] in SURE_SUBJECTS
