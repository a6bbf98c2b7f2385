"""German puts verbs at a clause's end, and subjects after them. These rules undo both, roughly.

They follow Collins et al. (2005), with patterns of tags in the place of a parser.
"""

import re
from collections.abc import Iterator, Sequence

from moses_ext.languages.german.tagging import tagger

# The patterns see one letter for each word. Any other word is "x".
_LETTERS = {
    "F": "VA(FIN) VM(FIN) VV(FIN)",
    "V": "VA(INF) VM(INF) VV(INF) VA(PP) VM(PP) VV(PP) VA(IMP) VV(IMP) PTKVZ",
    "Z": "VV(IZU)",  # An infinitive with "zu" inside.
    "z": "PTKZU",
    "N": "NN NNA NNI NE FM",
    "S": "PPER PIS PDS",
    "D": "ART PDAT PPOSAT PIAT ADJ(A)",
    "C": "CARD",
    "A": "ADV ADJ(D) PROAV",
    "P": "APPR APPRART",
    "U": "KOUS KOUI PWAV PWS",
    "R": "PRELS",
    "K": "KON",
    "n": "PTKNEG",
}
_LETTER_OF_TAG = {tag: letter for letter, tags in _LETTERS.items() for tag in tags.split()}
# "g" may start a genitive, and "o" an attribute.
_LETTER_OF_WORD = dict.fromkeys(["der", "des", "eines", "einer"], "g") | {"von": "o", "mit": "o"}
_LETTER_OF_WORD |= dict.fromkeys(",.;:?!", ",") | {"(": "K", "um": "U"}
_LONGEST_TAGGED_WORD = 30

_CLAUSE = re.compile(r"[^,]+?(?:(?<=[FVZ])(?=K)|(?=,)|$)")
_VERBS = "FVZz"
_NOUNS = "[DgCA]*N[NC]*"
_SUBJECT = re.compile(rf"S|{_NOUNS}(?:[go]{_NOUNS})*|")
_OPENER = re.compile(r"K?[Po]?[UR]|K|")
_RELATIVE_SUBJECT = re.compile(r"RS?")


def _letters(words: Sequence[str]) -> str:
    tags = tagger()([word.rpartition("-")[2][-_LONGEST_TAGGED_WORD:] or "-" for word in words])
    return "".join(
        "R" if tag == "PRELS" else _LETTER_OF_WORD.get(word) or _LETTER_OF_TAG.get(tag, "x")
        for word, tag in zip(words, tags, strict=True)
    )


def _after(pattern: re.Pattern[str], letters: str, place: int) -> int:
    found = pattern.match(letters, place)
    return found.end() if found else place


def _place_of_verbs(body: str, last_verbs: str) -> int:
    """Return before which word of a clause its verbs belong. `body` lacks the last verbs."""
    if "F" in body:
        finite = body.index("F")
        is_inverted = body[0] in "FPoA"
        return _after(_SUBJECT, body, finite + 1) if is_inverted else finite + 1
    if body.startswith("R"):
        return _after(_RELATIVE_SUBJECT, body, 0)
    start = _after(_OPENER, body, 0)
    if "z" in last_verbs.lower():
        return start
    end = _after(_SUBJECT, body, start)
    return len(body) if 0 < start == end else end


def _clause_order(letters: str) -> Iterator[int]:
    body = letters.rstrip(_VERBS)
    backwards = range(len(body), len(letters))[::-1]
    last = sorted(backwards, key=lambda n: letters[n] != "z")  # "zu" comes first.
    verbs = [body.index("F"), *last] if "F" in body else last
    if last:
        verbs[1:1] = [n for n, letter in enumerate(body) if letter == "n"]
    place = _place_of_verbs(body, letters[len(body) :])
    yield from (n for n in range(place) if n not in verbs)
    yield from verbs
    yield from (n for n in range(place, len(body)) if n not in verbs)


def subject_verb_order(words: Sequence[str]) -> list[int]:
    """Return the places of a lowercased sentence's words, with the verbs after their subjects."""
    order = list(range(len(words)))
    for clause in _CLAUSE.finditer(_letters(words)):
        begin, end = clause.span()
        order[begin:end] = [begin + place for place in _clause_order(clause[0])]
    return order
