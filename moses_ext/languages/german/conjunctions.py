"""A clause can be joined to another in several ways, and the place of its verb follows."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.constituents import (
    FIRST,
    MIDDLE,
    NOUNS,
    START,
    added,
    in_place,
    is_order,
    move,
    outside_questions,
    parts_of,
)
from moses_ext.languages.german.reading import Reader, clause_before
from moses_ext.languages.grammar import Change, Evidence, Part, Sentence

_REST = rf"(?P<middle>{MIDDLE})(?P<last>(?:P?v)?V*)"
_SUBJECT = rf"(?P<subject>S|D?{NOUNS}|D(?=[^AN#]))"
_THEN = r"(?=,(?P<then>r?)[Vv][SODANPCRr])"
_WITH_WENN = re.compile(rf"{START}U(?=[SODANPC]){_REST}(?P<verb>[Vv]){_THEN}")
_WITHOUT_WENN = re.compile(rf"(?:^|(?<=\.))(?P<verb>[Vv])(?=[SODANPC]){_REST}{_THEN}")
_VERB_LAST = re.compile(rf"(?<=,)U{_SUBJECT}{_REST}(?P<verb>[Vv])(?=\.|$)")
_VERB_SECOND = re.compile(rf"(?<=,)(?P<link>K?){_SUBJECT}(?P<verb>[Vv]){_REST}(?=\.|$)")
_BUT = re.compile(rf"(?<![^.,])K(?P<opening>(?:S|{FIRST})[Vv][SO]*+)(?=[^,.xKV])")
_RELATIVE = re.compile(r"(?<=[NQ],)P?(?P<pronoun>D(?=[SOPCDRn]|vV)|r)(?=[^,.]*[vV](?:[,.]|$))")

_WELCHER = {"der": "welcher", "die": "welche", "das": "welches", "dem": "welchem"}
_OTHER_PRONOUN = _WELCHER | {new: old for old, new in _WELCHER.items()}
_OTHER_PRONOUN |= {"den": "welchen", "denen": "welchen"}
# After these verbs, what is thought or said may have the form of a main clause.
_REPORTING = re.compile("(denk|glaub|find|mein|hoff|sag|schätz|vermut)(e|en|t|te|ten)|dachten?")
# After these, an infinitive has the subject of the clause before it.
_CONTROLLING = words.word_set("sicher froh überzeugt glauben hoffen meinen")
_PLAIN_INFINITIVES = words.word_set("haben können müssen wollen dürfen")


def other_links(sentence: Sentence, reader: Reader) -> Iterator[Change]:
    """Yield each clause with another conjunction or pronoun, or with none."""
    of_statements = [*_without_wenn(sentence, reader), *_with_verb_second(sentence, reader)]
    of_statements += [*_with_wenn(sentence), *_with_verb_last(sentence), *_later_aber(sentence)]
    yield from outside_questions(sentence, of_statements)
    yield from _with_infinitive(sentence)
    yield from _other_pronoun(sentence)


def _split(sentence: Sentence, found: re.Match[str], reader: Reader) -> tuple[Part, Part] | None:
    """Return a clause's last word as a verb that can go to the front, and what it leaves behind."""
    at = found.start("verb")
    word = sentence.lower[at]
    particle, verb = reader.separated(word) or ("", word)
    is_unclear = not particle and word.startswith(words.MAY_BE_SEPARABLE)
    if is_unclear or particle in words.SOMETIMES_INSEPARABLE or sentence.at(at - 1) == "zu":
        return None
    return Part(at, at + 1, [verb]), added(at + 1, *particle.split())


def _with_final_verb(sentence: Sentence, found: re.Match[str]) -> list[Part]:
    """Return what follows a clause's finite verb, and then that verb, joined to its particle."""
    verb, middle, last = parts_of(found, "verb middle last")
    word, particle = sentence.lower[verb.start], sentence.lower[last.end - 1]
    if particle in words.PARTICLES:
        closing = Part(middle.end - 1, middle.end, [particle + word])
        return [verb._replace(words=[]), Part(middle.start, middle.end - 1), closing]
    return [middle, last, verb._replace(words=[word])]


def _without_wenn(sentence: Sentence, reader: Reader) -> Iterator[Change]:
    """`Wenn es regnet, bleibe ich.` becomes `Regnet es, so bleibe ich.`"""
    for found in _WITH_WENN.finditer(sentence.tags):
        split, start, end = _split(sentence, found, reader), found.start(), found.end()
        if sentence.lower[start] in ("wenn", "falls") and split:
            parts = [split[0], Part(start, start + 1, []), Part(start + 1, end - 1), split[1]]
            if not found["then"]:
                parts += [Part(end, end + 1), added(end + 1, "so")]
            yield move(parts, {"drops wenn": 1.0, "is a full verb": found["verb"] == "v"})


def _with_wenn(sentence: Sentence) -> Iterator[Change]:
    """`Regnet es, bleibe ich.` becomes `Wenn es regnet, bleibe ich.`"""
    for found in _WITHOUT_WENN.finditer(sentence.tags):
        if not is_order(sentence, found.start()):
            parts = [added(found.start(), "wenn"), *_with_final_verb(sentence, found)]
            yield move(parts, {"adds wenn": 1})


def _reports(sentence: Sentence, comma: int) -> bool:
    """Return whether the clause before a comma is no more than `ich glaube` or `sie sagte`."""
    clause = [word for word in clause_before(sentence, comma) if word not in words.COORDINATORS]
    return (
        len(clause) == 2 and clause[0] in words.SUBJECTS and bool(_REPORTING.fullmatch(clause[1]))
    )


def _with_verb_second(sentence: Sentence, reader: Reader) -> Iterator[Change]:
    """`weil er alt ist` becomes `denn er ist alt`, and `dass er alt ist` becomes `er ist alt`."""
    for found in _VERB_LAST.finditer(sentence.tags):
        start, split = found.start(), _split(sentence, found, reader)
        subject, middle, last = parts_of(found, "subject middle last")
        before = clause_before(sentence, start - 1)
        is_needed = any(words.negates(word) or word in words.CORRELATES for word in before)
        is_cause = sentence.lower[start] in ("weil", "da") and len(before) > 1 and not is_needed
        is_report = sentence.lower[start] == "dass" and _reports(sentence, start - 1)
        if split and (is_cause or is_report):
            evidence: Evidence = {"denn for weil" if is_cause else "drops dass": 1}
            evidence["subject may go on"] = "N" in found["subject"] and found["middle"][:1] in "PCW"
            link = Part(start, start + 1, ["denn"] if is_cause else [])
            yield move([link, subject, split[0], middle, last, split[1]], evidence)


def _with_verb_last(sentence: Sentence) -> Iterator[Change]:
    """`denn er ist alt` becomes `weil er alt ist`, and `er ist alt` becomes `dass er alt ist`."""
    for found in _VERB_SECOND.finditer(sentence.tags):
        link, subject = parts_of(found, "link subject")
        is_cause = sentence.lower[link.start] == "denn"
        is_filler = sentence.lower[subject.start] == "es" and found["last"]
        if is_filler or "S" in found["middle"][:1] or len(found["last"]) > 2:
            continue
        if is_cause or (not found["link"] and _reports(sentence, link.start - 1)):
            parts = [link._replace(words=["weil" if is_cause else "dass"]), subject]
            evidence: Evidence = {"weil for denn" if is_cause else "adds dass": 1}
            yield move([*parts, *_with_final_verb(sentence, found)], evidence)


def _with_infinitive(sentence: Sentence) -> Iterator[Change]:
    """`Wir hoffen, dass wir es können.` becomes `Wir hoffen, es zu können.`"""
    for found in _VERB_LAST.finditer(sentence.tags):
        (subject, verb), start = parts_of(found, "subject verb"), found.start()
        before, word = clause_before(sentence, start - 1), sentence.lower[verb.start]
        person = sentence.lower[subject.start]
        if sentence.lower[start] != "dass" or person not in ("wir", "sie") or person not in before:
            continue
        if word in _PLAIN_INFINITIVES and before[-1] in _CONTROLLING and "stellen" not in before:
            parts = [Part(start, subject.end, []), Part(subject.end, verb.start)]
            yield move([*parts, verb._replace(words=["zu", word])], {"infinitive for dass": 1})


def _later_aber(sentence: Sentence) -> Iterator[Change]:
    """`Aber er ist alt.` becomes `Er ist aber alt.`"""
    for found in _BUT.finditer(sentence.tags):
        start = found.start()
        if sentence.lower[start] == "aber":
            yield move([*parts_of(found, "opening"), Part(start, start + 1)], {"moves aber": 1})


def _other_pronoun(sentence: Sentence) -> Iterator[Change]:
    """`der Hund, der hier ist` becomes `der Hund, welcher hier ist`, and back."""
    for found in _RELATIVE.finditer(sentence.tags):
        at = found.start("pronoun")
        if new := _OTHER_PRONOUN.get(sentence.lower[at]):
            yield in_place([Part(at, at + 1, [new])], {"other relative pronoun": 1})
