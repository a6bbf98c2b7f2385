"""A clause with an object can be put into the passive."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.cases import declined
from moses_ext.languages.german.conjugation import Conjugation, Verb
from moses_ext.languages.german.constituents import (
    END,
    FIRST,
    MIDDLE,
    NOUNS,
    START,
    added,
    has_scope,
    is_indefinite,
    move,
    parts_of,
    refers_back,
)
from moses_ext.languages.german.inflection import Inflection
from moses_ext.languages.german.noun_phrases import ACCUSATIVE, NOMINATIVE
from moses_ext.languages.grammar import Change, Evidence, Part, Sentence

_ACTIVE = re.compile(
    rf"{START}(?P<subject>S|{FIRST}|)(?P<verb>[Vv])(?P<early>[Rr]+(?=[DAN#])|)"
    rf"(?P<object>D?{NOUNS}|(?=.?,U))(?P<middle>{MIDDLE})(?P<last>v?){END}"
)
_MODALS = [("kann", "können"), ("muss", "müssen"), ("darf", "dürfen"), ("sollte", "sollten")]
_BOTH_NUMBERS = {form: forms for forms in _MODALS for form in forms}
_CAUSE = re.compile(".*(ung|ion|nahme|gabe)(en)?")  # Such a subject reads well after `durch`.
_LEAST_PASSIVE = 0.25  # This share of a participle's uses shows that the verb takes an object.


def passives(
    sentence: Sentence, inflection: Inflection, conjugation: Conjugation
) -> Iterator[Change]:
    """`Die Prüfung ändert den Plan.` becomes `Der Plan wird durch die Prüfung geändert.`"""
    for found in _ACTIVE.finditer(sentence.tags):
        subject, finite, early, thing, middle = parts_of(found, "subject verb early object middle")
        predicate = _predicate(sentence, found, conjugation)
        if predicate is None or re.search("[SO]", found["middle"]) or refers_back(sentence, thing):
            continue
        verb, auxiliaries, closing = predicate
        share = conjugation.share(verb, "werden")
        agent = _agent(sentence, found, inflection)
        new = declined(sentence, thing.start, (ACCUSATIVE, NOMINATIVE), inflection)
        if share < _LEAST_PASSIVE or agent is None or (found["object"] and new is None):
            continue
        auxiliary = finite._replace(
            words=[auxiliaries[1] if new and new.is_plural else auxiliaries[0]]
        )
        moved = new.until(thing.end) if new else []
        rest = [Part(middle.start, closing.start), closing]
        is_new = bool(new) and (found["object"][0] != "D" or is_indefinite(sentence, thing.start))
        evidence: Evidence = {
            "passive": 1,
            "share of the passive": share,
            "passive without a subject": not found["subject"],
            "passive with a modal": bool(found["last"]),
            "passive of a clause": not found["object"],
            "passive of a bare noun": found["object"][:1] in ("N", "#"),
            "passive with durch": "N" in found["subject"],
        }
        if new and not is_new and found["subject"] and found["middle"][:1] not in ("P", "C", "W"):
            without = subject._replace(words=[]) if not agent else added(subject.end)
            yield move([without, *moved, auxiliary, early, *agent, *rest], evidence)
        elif agent or is_new:
            opening = agent or [subject._replace(words=["es"])]
            evidence["passive keeps the order"] = 1
            yield move([*opening, auxiliary, early, *moved, *rest], evidence)


def _predicate(
    sentence: Sentence, found: re.Match[str], conjugation: Conjugation
) -> tuple[Verb, tuple[str, str], Part] | None:
    """Return the full verb, the new finite verb in both numbers, and the new end of the clause."""
    word, (last, end) = sentence.lower[found.start("verb")], found.span("last")
    if found["last"]:
        verb = conjugation.of_infinitive(sentence.lower[last])
        if verb is None or word not in _BOTH_NUMBERS or sentence.at(last - 1) == "zu":
            return None
        return verb, _BOTH_NUMBERS[word], Part(last, end, [verb.whole(verb.participle), "werden"])
    if sentence.lower[end - 1] in words.PARTICLES and found["middle"]:
        last, word = end - 1, sentence.lower[end - 1] + word
    past = conjugation.of_past(word) if found["subject"] else None
    verb = past or conjugation.of_present(word)
    if verb is None or bool(verb.particle) != (last < end):
        return None
    auxiliaries = ("wurde", "wurden") if past else ("wird", "werden")
    return verb, auxiliaries, Part(last, end, [verb.whole(verb.participle)])


def _agent(sentence: Sentence, found: re.Match[str], inflection: Inflection) -> list[Part] | None:
    """Return what the subject becomes: nothing if it is anyone, and None if it must stay."""
    (subject,) = parts_of(found, "subject")
    if not found["subject"]:  # A program's help says `Zeigt die Zeit an.`
        return [added(subject.start, "hiermit")] if subject.start in sentence.starts else None
    word = sentence.inner[subject.start]
    if found["subject"] == "S":
        return [] if word in ("man", "Sie") and found["last"] else None
    if found["subject"] == "D":
        return [subject._replace(words=["dadurch"])] if word in ("das", "dies") else None
    if (
        has_scope(sentence, subject)
        or word.startswith("ihr")
        or not re.match("D.*N", found["subject"])
    ):
        return None
    noun = sentence.lower[sentence.tags.index("N", subject.start)]
    if not (word.startswith("dies") or _CAUSE.fullmatch(noun)):
        return None
    is_plural = sentence.lower[subject.end].endswith("en")
    new = declined(sentence, subject.start, (NOMINATIVE, ACCUSATIVE), inflection, is_plural)
    return [added(subject.start, "durch"), *new.until(subject.end)] if new else None
