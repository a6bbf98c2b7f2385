"""The two sides of `und` or `oder` can change places, unless their order tells something."""

import re
from collections.abc import Iterator

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.constituents import (
    has_scope,
    move,
    parts_of,
    refers_back,
)
from moses_ext.languages.grammar import STAND_INS, Change, Evidence, Ngrams, Part, Sentence

_PAIR = re.compile(
    r"(?<![DCAN#KxQG])(?P<one>(?P<lead>PD?|C|D)?A*NQ*|(?<![Rr])[RA]|(?<=N)v)K"
    r"(?P<other>(?(lead)(?P=lead))A*NQ*|R|A|v)(?=[.VvPCRrn]|,(?!P?D)|$|(?<=A)N)"
)
_ADJECTIVES = re.compile(r"(?<=[DPCG])(?P<one>A)[K,](?P<other>A)(?=N)")
# In `Kinder, Frauen mit Fieber oder Alte`, the link may close the list.
_INSIDE_A_LISTED_PHRASE = re.compile(r"[NQ][,L]D?A*NQ*[PCG]D?A*NQ*$")
_USUAL_FROM = 1.0  # In log10: the second word is ten times as likely there as elsewhere.


def other_pairs(sentence: Sentence, lm: Ngrams) -> Iterator[Change]:
    """`Übelkeit oder Schwindel` becomes `Schwindel oder Übelkeit`."""
    matches = [*_PAIR.finditer(sentence.tags), *_ADJECTIVES.finditer(sentence.tags)]
    for found in {each.span(): each for each in matches}.values():
        one, other = parts_of(found, "one other")
        if _can_change_places(sentence, found):
            yield move([other, Part(one.end, other.start), one], _evidence(sentence, found, lm))


def _can_change_places(sentence: Sentence, found: re.Match[str]) -> bool:
    one, other = parts_of(found, "one other")
    kinds = {found[side].rstrip("Q")[-1] for side in ("one", "other")}
    links = ("oder",) if kinds == {"v"} else ("und", "oder", "sowie", ",")  # Acts have an order.
    shares_adjective = "A" in found["one"][:-1] and "A" not in found["other"]
    if sentence.lower[one.end] not in links or len(kinds) > 1 or shares_adjective:
        return False
    if _INSIDE_A_LISTED_PHRASE.search(sentence.tags[: one.end]):
        return False
    if refers_back(sentence, other) or has_scope(sentence, other) or sentence.at(other.end) == "(":
        return False
    return not any(
        word.endswith("-") or word.startswith(("-", *STAND_INS)) or words.is_number(word)
        for word in (sentence.lower[one.end - 1], sentence.lower[other.start])
    )


def _evidence(sentence: Sentence, found: re.Match[str], lm: Ngrams) -> Evidence:
    one, other = parts_of(found, "one other")
    before, after = sentence.tags[: one.start], sentence.tags[other.end :]
    attraction = lm.attraction([sentence.tokens[one.end - 1 : other.start + 1]])[0]
    return {
        "exchanges a pair": 1,
        "pair of nouns": "N" in found["one"],
        "pair may go on": after.startswith(("P", "C")),
        "pair may start earlier": found["one"][0] in "PC" and before.endswith("N"),
        "pair before a verb": bool(re.search("[Vv]", before) and re.match("[Vv][^,.V]", after)),
        "one side has more": any((tag in found["one"]) != (tag in found["other"]) for tag in "QA"),
        "pair is usual": bool(attraction > _USUAL_FROM),
        "pair ends a list": before.endswith((",", "L")),
    }
