"""An `es` can fill the first place of a clause, so that a new subject follows the verb."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.constituents import (
    END,
    FIRST,
    MIDDLE,
    NOUNS,
    PHRASE,
    START,
    added,
    has_scope,
    is_indefinite,
    move,
    of_subject,
    parts_of,
)
from moses_ext.languages.grammar import Change, Evidence, Part, Sentence

_AFTER_ES = re.compile(
    rf"(?P<verb>[Vv])(?:[Rr]|{PHRASE})*(?P<subject>D?{NOUNS})(?P<middle>{MIDDLE})(?P<last>v?)"
)
_ES_FIRST = re.compile(
    rf"{START}(?P<es>S)(?P<verb>[Vv])(?P<subject>D?{NOUNS}(?:{PHRASE})*+)(?=R?vV*[^,]|[RrPD]{END}|vV*$)"
)
_WITH_PARTICIPLE = re.compile(
    rf"{START}(?P<first>{FIRST})(?P<verb>V)(?P<middle>{MIDDLE})v(?P<last>V?)"
)
_AFTER_A_PHRASE = re.compile(
    rf"{START}(?P<first>(?=[PC]){FIRST})(?P<verb>[Vv])(?:[Rr]|{PHRASE})*+(?P<subject>D?{NOUNS})"
    rf"{MIDDLE}v?V*{END}"
)
_DENIED = re.compile(rf"{START}(?P<first>{FIRST})(?P<verb>V)(?P<not>n)(?=R{END})")


def is_filler(sentence: Sentence, es: int) -> bool:
    """Return whether an `es` only fills the first place, because the subject follows the verb."""
    found = _AFTER_ES.match(sentence.tags, es + 1)
    if sentence.lower[es] != "es" or found is None or sentence.at(es + 1) in ("hat", "hatte"):
        return False
    has_predicate = found["verb"] == "V" and bool(found["last"] or found["middle"].endswith("R"))
    if sentence.lower[es + 1].endswith(("en", "sind")):
        return has_predicate or found["verb"] == "v"
    return has_predicate and is_indefinite(sentence, found.start("subject"))


def with_or_without_es(sentence: Sentence) -> Iterator[Change]:
    """Yield each clause that gains or loses such an `es`."""
    for rule in (_without_es, _with_es, _with_es_for_a_phrase, _with_kein):
        yield from rule(sentence)


def _without_es(sentence: Sentence) -> Iterator[Change]:
    """`Es liegen keine Daten vor.` becomes `Daten liegen nicht vor.`"""
    for found in _ES_FIRST.finditer(sentence.tags):
        es, verb, subject = parts_of(found, "es verb subject")
        if not is_filler(sentence, es.start):
            continue
        article, rest = sentence.lower[subject.start], Part(subject.start + 1, subject.end)
        evidence = of_subject(sentence, subject)
        parts = [es._replace(words=[]), subject, verb]
        yield move(
            parts, evidence | {"subject for es": 1, "fronts kein": has_scope(sentence, subject)}
        )
        if article in ("kein", "keine") and "K" not in found["subject"]:
            is_plural = sentence.lower[verb.start].endswith(("en", "sind"))
            if is_plural:  # Its adjectives lose their `n` with the article.
                adjectives = len(found["subject"][1:]) - len(found["subject"][1:].lstrip("A"))
                new = [word[:-1] for word in sentence.lower[rest.start : rest.start + adjectives]]
            else:
                adjectives, new = 0, [article[1:]]
            leading = Part(subject.start, rest.start + adjectives, new)
            parts = [parts[0], leading, Part(leading.end, rest.end), verb, added(rest.end, "nicht")]
            yield move(parts, evidence | {"nicht for kein": 1, "nicht after ein": not is_plural})


def _with_es(sentence: Sentence) -> Iterator[Change]:
    """`Ein Fehler ist aufgetreten.` becomes `Es ist ein Fehler aufgetreten.`"""
    for found in _WITH_PARTICIPLE.finditer(sentence.tags):
        first, verb = parts_of(found, "first verb")
        is_passive = sentence.at(found.start("last")) in ("werden", "worden")
        if not (is_passive or sentence.lower[verb.start] in words.COPULAS):
            continue
        if re.search("[SOn]", found["middle"]):
            continue
        if is_indefinite(sentence, first.start):
            evidence = {"es for a subject": 1.0, "es before a phrase": bool(found["middle"])}
            evidence["es before no article"] = found["first"][0] != "D"
            yield move([added(first.start, "es"), verb, first], evidence)


def _with_es_for_a_phrase(sentence: Sentence) -> Iterator[Change]:
    """`Im Plan liegt ein Fehler vor.` becomes `Es liegt im Plan ein Fehler vor.`"""
    for found in _AFTER_A_PHRASE.finditer(sentence.tags):
        first, verb, subject = parts_of(found, "first verb subject")
        if is_indefinite(sentence, subject.start) and not re.search("[SO]", found[0]):
            evidence: Evidence = {"es for a phrase": 1, "is a full verb": found["verb"] == "v"}
            yield move([added(first.start, "es"), verb, first], evidence)


def _with_kein(sentence: Sentence) -> Iterator[Change]:
    """`Ein Plan ist nicht nötig.` becomes `Es ist kein Plan nötig.`"""
    for found in _DENIED.finditer(sentence.tags):
        first, verb, negation = parts_of(found, "first verb not")
        article = sentence.lower[first.start]
        is_one_thing = article in ("ein", "eine") and "K" not in found[0]
        if is_one_thing and sentence.lower[negation.start] == "nicht":
            kein = Part(first.start, first.start + 1, [f"k{article}"])
            rest = [Part(kein.end, first.end), negation._replace(words=[])]
            yield move([added(first.start, "es"), verb, kein, *rest], {"kein for nicht": 1})
