"""An instruction can address its reader, or else end in an infinitive."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.conjugation import Conjugation
from moses_ext.languages.german.constituents import MIDDLE, added, is_order, move, parts_of
from moses_ext.languages.grammar import Change, Evidence, Part, Sentence

_OPENING = r"(?:^|(?<=\.))(?P<first>R?)"
_ORDER = re.compile(rf"{_OPENING}(?P<verb>[Vv]S)(?P<middle>R?[DNAPC]{MIDDLE})(?=\.|$|,[PU])")
_INFINITIVE = re.compile(rf"{_OPENING}(?P<middle>[DNAPCn]{MIDDLE})(?P<verb>v)(?=\.|,[PUD])")


def other_instructions(sentence: Sentence, conjugation: Conjugation) -> Iterator[Change]:
    """Yield each instruction in its other form."""
    for pattern, rule in ((_ORDER, _with_infinitive), (_INFINITIVE, _with_sie)):
        for found in pattern.finditer(sentence.tags):
            is_plain = not found["first"] or sentence.lower[found.start()] == "bitte"
            is_whole = found.start() in sentence.starts and not re.search("[SO]", found["middle"])
            has_content = sentence.at(found.end() + 1) in ("dass", "wie")
            is_statement = has_content or sentence.lower[found.start()].startswith("ihr")
            if is_statement or not (is_plain and is_whole):
                continue
            if change := rule(sentence, found, conjugation):
                change.evidence["instruction goes on"] = sentence.at(found.end()) == ","
                change.evidence["instruction with bitte"] = "bitte" in sentence.lower
                yield change


def _with_infinitive(
    sentence: Sentence, found: re.Match[str], conjugation: Conjugation
) -> Change | None:
    """`Bitte geben Sie den Namen ein.` becomes `Bitte den Namen eingeben.`"""
    first, finite, middle = parts_of(found, "first verb middle")
    end = middle.end - 1 if sentence.lower[middle.end - 1] in words.PARTICLES else middle.end
    infinitive = "".join([*sentence.lower[end : middle.end], sentence.lower[finite.start]])
    if not (is_order(sentence, finite.start) and conjugation.of_infinitive(infinitive)):
        return None
    parts = [first, finite._replace(words=[]), Part(middle.start, end)]
    evidence: Evidence = {"infinitive for an order": 1}
    evidence["infinitive beside the reader"] = any(
        word.startswith("Ihr") for word in sentence.inner[middle.start : end]
    )
    return move([*parts, Part(end, middle.end, [infinitive])], evidence)


def _with_sie(sentence: Sentence, found: re.Match[str], conjugation: Conjugation) -> Change | None:
    """`Den Namen eingeben.` becomes `Geben Sie den Namen ein.`"""
    first, middle, last = parts_of(found, "first middle verb")
    word = sentence.lower[last.start]
    verb = conjugation.of_infinitive(word)
    if verb is None or conjugation.of_participle(word) or sentence.at(last.start - 1) == "zu":
        return None
    if verb.particle and verb.particle not in words.PARTICLES:
        return None
    evidence: Evidence = {"order for an infinitive": 1}
    evidence["order has no article"] = found["middle"][0] in "NA"
    evidence["order starts with a phrase"] = found["middle"][0] in "PC"
    parts = [first, added(middle.start, verb.infinitive, "Sie"), middle]
    return move([*parts, last._replace(words=verb.particle.split())], evidence)
