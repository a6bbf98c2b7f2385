"""Another constituent than the subject can stand before the finite verb of a main clause."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.constituents import (
    FIRST,
    NOUNS,
    PHRASE,
    START,
    SURE_SUBJECTS,
    can_follow_the_verb,
    goes_on,
    has_scope,
    is_indefinite,
    is_order,
    move,
    of_subject,
    opening_share,
    parts_of,
    refers_back,
)
from moses_ext.languages.german.filler import is_filler
from moses_ext.languages.grammar import Change, Evidence, Ngrams, Part, Sentence

_CLAUSE = re.compile(rf"{START}(?P<subject>S|{FIRST}|)(?P<verb>[Vv])(?P<late>[OS]*)")
_MOVABLE = re.compile(
    rf"(?P<adverb>[Rr])|(?P<phrase>(?:{PHRASE})++)|(?P<object>D{NOUNS}(?:{PHRASE})*+)"
)
_PASSED_OVER = re.compile(rf"D?{NOUNS}|[DRrnS]")
_MAY_GO_ON = re.compile(r"[KxA]|,(?![US]|K[SD]|P[^,.]*Pv)")

# Each of these has a weight of its own, since some are mostly asked for by a noun or a verb.
_COMMON = words.word_set("an auf aus bei durch für in mit nach von zu über um")
_BEFORE_ORDERS = words.word_set("zum zur nach bei beim")
_BINDING = words.STAY_INSIDE - words.word_set("bereits schon noch wieder")  # To the next word.
_FOCUSING = words.word_set("nur erst ausschließlich lediglich besonders insbesondere")


class _Place(NamedTuple):
    """This is where a constituent stands in its clause."""

    start: int
    end: int
    verb: int
    passed: str  # The tags between the verb's pronouns and the constituent.
    after: str  # The next tag, or a period at the end of the line.


def fronted(sentence: Sentence, lm: Ngrams) -> Iterator[Change]:
    """`Er kommt heute.` becomes `Heute kommt er.`"""
    for found in _CLAUSE.finditer(sentence.tags):
        subject, verb, late = parts_of(found, "subject verb late")
        drops_es = found["subject"] == "S" and is_filler(sentence, subject.start)
        is_command = not found["subject"]
        if is_command:
            if not is_order(sentence, verb.start) or sentence.at(late.end) not in _BEFORE_ORDERS:
                continue
        elif not (drops_es or can_follow_the_verb(sentence, subject, verb.start)):
            continue
        of_clause = of_subject(sentence, subject)
        of_clause |= {"fronts in an order": is_command, "takes the place of es": drops_es}
        subject = subject._replace(words=[]) if drops_es else subject
        is_light = found["subject"] in ("S", "D") or sentence.at(late.start) != "sich"
        middle = [subject, late] if is_light else [late, subject]
        for kind, place in _places(sentence, verb.start, late.end):
            is_allowed = kind == "phrase" or not drops_es
            if is_allowed and (evidence := _of_fronted(sentence, kind, place, lm)):
                first = place.start - 1 if evidence.get("has a focus") else place.start
                parts = [Part(first, place.end), verb, *middle, Part(late.end, first)]
                yield move(parts, evidence | of_clause)


def _places(sentence: Sentence, verb: int, middle: int) -> Iterator[tuple[str | None, _Place]]:
    """Yield the kind and the place of each constituent, up to the first with a preposition."""
    start, tags = middle, sentence.tags
    while True:
        if found := _MOVABLE.match(tags, start):
            after = tags[found.end() : found.end() + 1] or "."
            yield found.lastgroup, _Place(*found.span(), verb, tags[middle:start], after)
        if not (passed := _PASSED_OVER.match(tags, start)):
            return
        start = passed.end()


def _of_fronted(sentence: Sentence, kind: str | None, place: _Place, lm: Ngrams) -> Evidence:
    """Return the evidence for moving something before the verb, or none if it must stay."""
    start, end, _, passed, _ = place
    before = sentence.lower[start - 1]
    has_focus = kind == "phrase" and before in _FOCUSING and len(passed) == 1
    if sentence.lower[start] in words.STAY_INSIDE or (before in _BINDING and not has_focus):
        return {}
    if goes_on(sentence, end) or has_scope(sentence, Part(start, end)):
        return {}
    if kind == "adverb":
        own = _of_adverb(sentence, place, lm)
    elif _MAY_GO_ON.match(sentence.tags, end):
        return {}
    elif kind == "object":
        own = _of_object(sentence, place)
    else:
        own = _of_phrase(sentence, place, has_focus, lm)
    return own and own | {"to the front": 1, "passes something": bool(passed) and not has_focus}


def _of_adverb(sentence: Sentence, place: _Place, lm: Ngrams) -> Evidence:
    start, _, verb, passed, after = place
    word = sentence.lower[start]
    is_attribute = word.endswith(("ere", "ige")) or (after == "N" and word in ("gestern", "heute"))
    is_predicate = after in ".," and sentence.tags[verb] == "V"
    if word in words.PARTICLES or is_attribute or is_predicate or re.search("[Rrn]|[D#]$", passed):
        return {}
    opens = opening_share(sentence, start, lm)
    if not opens:
        return {}
    return {
        "fronts an adverb": 1,
        "adverb opens sentences": opens,
        "may grade an adjective": after in "RA#",
        "adverb before the verb": after in "Vv",
    }


def _of_object(sentence: Sentence, place: _Place) -> Evidence:
    start, end, verb, passed, _ = place
    if sentence.lower[verb] in words.COPULAS or sentence.at(end) in ("sein", "werden", "bleiben"):
        return {}
    is_clear = sentence.inner[verb - 1] in (*SURE_SUBJECTS, "Sie")
    may_share_subject = re.match("[^.]*[,K]", sentence.tags[end:])  # And not the object.
    if passed or may_share_subject or not is_clear or sentence.lower[start].startswith("ihr"):
        return {}
    return {
        "fronts an object": 1,
        "object has a phrase": len(re.findall("[PC]", sentence.tags[start:end])),
        "object is indefinite": is_indefinite(sentence, start),
    }


def _of_phrase(sentence: Sentence, place: _Place, has_focus: bool, lm: Ngrams) -> Evidence:
    (start, end, verb, passed, after), tags = place, sentence.tags
    word, own = sentence.lower[start], tags[start:end]
    prepositions = len(re.findall("[PC]", own))
    precedes_its_noun = sentence.lower[start + 1].startswith("ihr") and "S" not in tags[:start]
    has_own_participle = tags[verb] == after == "v"  # As `im Grunde genommen` has.
    if after in "PC" or prepositions > 2 or precedes_its_noun or has_own_participle:
        return {}
    preposition = words.CONTRACTIONS[word][0] if word in words.CONTRACTIONS else word
    evidence: Evidence = {
        f"fronts {preposition if preposition in _COMMON else 'a phrase'}": 1,
        "has a focus": has_focus,
        "passes a negation": "n" in passed,
        "follows an adverb": passed.endswith("R") and not has_focus,
        "may take an object along": "NN" in own or "N#" in own,
        "may belong to the verb": own in ("PN", "CN") and after == "v",
        "is all that follows": not passed and after in ".,v",
        "fronts two phrases": prepositions > 1,
        "leaves a relative clause": bool(re.match("[Pv]*V*,P?D", tags[end:])),
        "leaves a second verb": bool(re.match("[^,.]*K", tags[end:])),
        "clause has no verb": tags[verb] == "v" and sentence.lower[verb].endswith("end"),
        "has a clause to itself": tags[verb] == "v" and after in ".,",
        "fronts a reference": refers_back(sentence, Part(start, end)),
    }
    if passed.endswith(("N", "Q", "#")):
        evidence |= {
            "follows a noun": 1,
            "noun draws the phrase": float(
                lm.attraction([sentence.tokens[start - 1 : start + 1]])[0]
            ),
            "follows a predicate": sentence.lower[verb] in words.COPULAS and after != "v",
            "follows kein": has_scope(sentence, Part(start - len(passed), start)),
        }
    return evidence
