"""This reads synonyms.txt, the German words that can replace each other in nearly any sentence.

A heading in brackets gives the part of speech, or the place, in which its lines hold. The terms of
a line replace each other, but those after `>` have a second sense and may only be the new word.
A term lists its forms between slashes, with `-` for one that must not be used:

    noun        singular/plural
    verb        infinitive/present/past/participle; `stem*` is a weak verb, and `|` ends a particle
    adjective   `stem-` takes every ending

An underscore joins the words of a phrase.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

_UNUSED = "-"
_ADJECTIVE_ENDINGS = ("", "e", "en", "er", "es", "em")
_NEEDS_AN_E = re.compile(".*([dt]|[gc]h?n)")
_WITHOUT_GE = re.compile("(be|ent|er|ge|miss|ver|zer|über|unter).*|.*ier")


def _weak_verb(particle: str, stem: str) -> list[str]:
    present = stem + ("et" if _NEEDS_AN_E.fullmatch(stem) else "t")
    infinitive = stem + ("n" if stem.endswith(("el", "er")) and not stem.endswith("ier") else "en")
    participle = present if _WITHOUT_GE.fullmatch(stem) else f"ge{present}"
    if particle:  # A main clause would split its finite forms.
        return [infinitive, _UNUSED, _UNUSED, particle + participle]
    return [infinitive, present, f"{present}e", participle]


def _verb_forms(term: str) -> list[tuple[str, str]]:
    particle, _, verb = term.rpartition("|")
    forms = _weak_verb(particle, verb[:-1]) if verb.endswith("*") else verb.split("/")
    infinitive, present, past, participle = forms
    past_plural = past + ("n" if past.endswith("e") else "en")
    return [
        ("infinitive", particle + infinitive),
        ("finite", _UNUSED if particle else infinitive),
        ("finite", present),
        ("finite", past),
        ("finite", past_plural),
        ("participle", participle),
    ]


def _forms(term: str, heading: str) -> list[tuple[str, str]]:
    """Return each form of a term with the use that it has, in an order that a heading fixes."""
    if heading == "verb":
        return _verb_forms(term)
    forms = term.replace("_", " ").split("/")
    if heading == "noun":
        singular, plural = forms
        dative = plural if plural.endswith(("n", "s")) else f"{plural}n"
        return [("singular", singular), ("plural", plural), ("plural", dative)]
    if heading == "adjective":
        forms = [term[:-1] + e for e in _ADJECTIVE_ENDINGS] if term.endswith("-") else forms
        return [("predicative", forms[0]), *(("attributive", form) for form in forms[1:])]
    return [(heading, forms[0])]


@cache
def known_synonyms() -> Mapping[tuple[str, str], set[str]]:
    """Return each pair of an old and a new phrase, with the uses in which it holds."""
    pairs: dict[tuple[str, str], set[str]] = defaultdict(set)
    heading = ""
    for line in files(__package__).joinpath("synonyms.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]")
        elif not line.startswith("#"):
            both_ways, _, only_new = (part.split() for part in line.partition(">"))
            for old_term in both_ways:
                for new_term in [*both_ways, *only_new]:
                    forms = zip(_forms(old_term, heading), _forms(new_term, heading), strict=False)
                    for (use, old), (_, new) in forms:
                        if old != new and _UNUSED not in old + new:
                            pairs[old, new].add(use)
    return dict(pairs)
