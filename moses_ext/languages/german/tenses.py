"""The past and the perfect tell of the same time, so a main clause can have either."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.constituents import FIRST, MIDDLE, START, move, parts_of
from moses_ext.languages.german.inflection import Inflection
from moses_ext.languages.grammar import Change, Ngrams, Part, Sentence

_MAIN_CLAUSE = re.compile(
    rf"(?:{START}(?:S|{FIRST})|(?<=,)(?=.[SN]))(?P<verb>[Vv])(?P<middle>{MIDDLE})(?P<last>v?)"
    r"(?=\.|$|,[UDx])"
)
_WEAK_PAST = re.compile("(.{3,}t)(en?)")
_PASSIVE_PERFECT = {"wurde": "ist", "wurden": "sind"}
_UP_TO_NOW = words.word_set(
    "seit seitdem bisher bislang bereits schon noch mittlerweile inzwischen"
)
_PAST_ENDINGS = {"hat": "e", "habe": "e", "haben": "en"}


def other_tenses(sentence: Sentence, inflection: Inflection, lm: Ngrams) -> Iterator[Change]:
    """Only the passive and weak verbs change, since spelling shows their other forms."""
    for found in _MAIN_CLAUSE.finditer(sentence.tags):
        verb, middle, last = parts_of(found, "verb middle last")
        word, clause = sentence.lower[verb.start], sentence.lower[found.start() : found.end()]
        if found["last"] and word in _PASSIVE_PERFECT:  # `wurde gefragt`, `ist gefragt worden`
            new = "bin" if "ich" in clause else _PASSIVE_PERFECT[word]
            parts = [verb._replace(words=[new]), middle, last, Part(last.end, last.end, ["worden"])]
            yield move(parts, {"perfect passive": 1})
        elif found["last"] and word in _PAST_ENDINGS:  # `hat gefragt`, `fragte`
            is_reported = word == "habe" and "ich" not in clause
            past = _past(sentence.lower[last.start], _PAST_ENDINGS[word], inflection)
            if past and not is_reported and _UP_TO_NOW.isdisjoint(clause):
                parts = [verb._replace(words=past[:1]), middle, last._replace(words=past[1:])]
                yield move(parts, {"past for perfect": 1})
        elif not found["last"] and found["verb"] == "v" and (weak := _WEAK_PAST.fullmatch(word)):
            particle = clause[-1] if clause[-1] in words.PARTICLES else ""
            if participle := _participle(particle, weak[1], inflection, lm):
                new = "haben" if weak[2] == "en" else "habe" if "ich" in clause else "hat"
                end = middle.end - 1 if particle else middle.end
                closing = Part(end, middle.end, [participle])
                parts = [verb._replace(words=[new]), Part(middle.start, end), closing]
                yield move(parts, {"perfect for past": 1})


def _past(participle: str, ending: str, inflection: Inflection) -> list[str]:
    """Return the past of a weak verb, and then its particle if it has one."""
    infinitive = inflection.infinitive(participle)
    if infinitive is None or not participle.endswith("t"):
        return []
    particle, _, rest = participle.partition("ge")
    if not rest or f"ge{rest[:3]}" in infinitive:  # It has no `ge`, or that belongs to its stem.
        if participle.startswith(tuple(words.PARTICLES)):
            return []  # `ausprobiert` does not show where its particle ends.
        particle, rest = "", participle
    return [] if inflection.is_unknown(rest + ending) else [rest + ending, *particle.split()]


def _participle(particle: str, stem: str, inflection: Inflection, lm: Ngrams) -> str | None:
    """Return the participle of a weak verb, if the model has seen it with `haben`."""
    for word in (f"{particle}ge{stem}", particle + stem):
        infinitive = inflection.infinitive(word)
        if infinitive is None or infinitive.endswith(f"{stem}en"):  # `arbeiten` is no past.
            continue
        if lm.attraction([(word, "hat"), (word, "haben")]).any():
            return word
    return None
