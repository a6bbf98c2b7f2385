"""This reads synonyms.txt, the German words and phrases that can replace each other.

A heading in brackets gives the part of speech, or the place, in which its lines hold. The terms of
a line replace each other, but those after `>` have a second sense and may only be the new word.
A term lists its forms between slashes, with `-` for one that must not be used:

    noun        singular/plural
    verb        infinitive/present/past/participle; `stem*` is a weak verb, and `|` ends a particle
    adjective   `stem-` takes every ending, and `stem+` every ending but none

An underscore joins the words of a phrase. A line may end in conditions: after each `if` stand
cues of which the sentence needs one, and after `unless` those that rule the line out. cues.py
explains them. Under `[cues]`, a line adds words to the set that it names first.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from moses_ext.paraphrase.german.cues import CLOSED_SETS, Condition

ANYWHERE = "anywhere"

_UNUSED = "-"
_ADJECTIVE_ENDINGS = ("e", "en", "er", "es", "em")
_NEEDS_AN_E = re.compile(".*([dt]|[cdfg]h?n)")
_WITHOUT_GE = re.compile("(be|ent|er|ge|miss|ver|zer|über|unter|um|voll|offen).*|.*ier")
_SHORT_INFINITIVE = re.compile(".*[^i]e[lr]")
_KEYWORD = re.compile(" (if|unless) ")


class Use(NamedTuple):
    """A use says where one phrase may replace another."""

    place: str  # A part of speech, or the name of a place.
    conditions: tuple[Condition, ...] = ()
    # Those of the old and the new verb, if the old one's stands apart at the end of its clause.
    particles: tuple[str, str] | None = None


class _Verb(NamedTuple):
    particle: str
    infinitive: str
    present: str
    past: str
    participle: str  # Unlike the others, it has the particle.

    def finite_forms(self) -> list[str]:
        first_person = re.sub("(el|e)?n$", lambda m: "le" if m[1] == "el" else "e", self.infinitive)
        past_plural = self.past + ("n" if self.past.endswith("e") else "en")
        plural = [_UNUSED] * 2 if self.present == _UNUSED else [self.infinitive, first_person]
        return [*plural, self.present, self.past, past_plural]

    def with_zu(self) -> str:
        return f"{self.particle}zu{self.infinitive}" if self.particle else f"zu {self.infinitive}"


def _verb(term: str) -> _Verb:
    particle, _, verb = term.rpartition("|")
    if not verb.endswith("*"):
        return _Verb(particle, *verb.split("/"))
    stem = verb[:-1]
    present = stem + ("et" if _NEEDS_AN_E.fullmatch(stem) else "t")
    infinitive = stem + ("n" if _SHORT_INFINITIVE.fullmatch(stem) else "en")
    participle = present if _WITHOUT_GE.fullmatch(stem) else f"ge{present}"
    return _Verb(particle, infinitive, present, f"{present}e", particle + participle)


def _verb_pairs(old: _Verb, new: _Verb) -> Iterator[tuple[str, str, Use]]:
    yield old.particle + old.infinitive, new.particle + new.infinitive, Use("infinitive")
    yield old.participle, new.participle, Use("participle")
    if old.particle or new.particle:
        yield old.with_zu(), new.with_zu(), Use(ANYWHERE)
    for one, other in zip(old.finite_forms(), new.finite_forms(), strict=True):
        if old.particle:
            yield old.particle + one, new.particle + other, Use("finite")
            yield one, other, Use("finite", particles=(old.particle, new.particle))
        elif not new.particle:  # Otherwise a main clause would need a place for the particle.
            yield one, other, Use("finite")


def _forms(term: str, heading: str) -> list[tuple[str, str]]:
    """Return each form of a term with its place, in an order that the heading fixes."""
    forms = term.replace("_", " ").split("/")
    if heading == "noun":
        singular, plural = forms
        dative = plural if plural.endswith(("n", "s")) else f"{plural}n"
        return [("singular", singular), ("plural", plural), ("plural", dative)]
    if heading == "adjective":
        if term.endswith(("-", "+")):
            bare = term[:-1] if term.endswith("-") else _UNUSED
            forms = [bare, *(term[:-1] + ending for ending in _ADJECTIVE_ENDINGS)]
        return [("predicative", forms[0]), *(("attributive", form) for form in forms[1:])]
    return [(heading, form) for form in forms]


def _pairs(old: str, new: str, heading: str) -> Iterable[tuple[str, str, Use]]:
    if heading == "verb":
        return _verb_pairs(_verb(old), _verb(new))
    forms = zip(_forms(old, heading), _forms(new, heading), strict=False)
    return [(one, other, Use(place)) for (place, one), (_, other) in forms]


def _lines() -> Iterator[tuple[str, str]]:
    """Yield each line with its heading."""
    heading = ""
    for line in files(__package__).joinpath("synonyms.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]")
        elif line and not line.startswith("#"):
            yield heading, line


@cache
def known_synonyms() -> Mapping[tuple[str, str], list[Use]]:
    """Return each pair of an old and a new phrase, with the uses in which it holds."""
    sets = defaultdict(list, {name: list(found) for name, found in CLOSED_SETS.items()})
    for heading, line in _lines():
        if heading == "cues":
            name, *cues = line.split()
            sets[name] += cues
    named, pairs = dict(sets), defaultdict(list)
    for heading, line in (each for each in _lines() if each[0] != "cues"):
        terms, *parts = _KEYWORD.split(line)
        clauses = zip(parts[::2], parts[1::2], strict=True)
        conditions = tuple(Condition(cues.split(), named, word == "if") for word, cues in clauses)
        both_ways, _, only_new = (part.split() for part in terms.partition(">"))
        for old_term in both_ways:
            for new_term in [*both_ways, *only_new]:
                for old, new, use in _pairs(old_term, new_term, heading):
                    if old != new and _UNUSED not in old + new:
                        pairs[old, new].append(use._replace(conditions=conditions))
    return dict(pairs)
