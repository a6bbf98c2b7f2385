"""This module joins lines. A hyphen at a line's end goes, unless it belongs to the word."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from moses_ext.languages import language

_WORD = re.compile(r"\w+(?:-\w+)*")
_LAST_PART = re.compile(r"(\w*)-$")
_FIRST_PART = re.compile(r"\w*")
_BROKEN_ADDRESS = re.compile(r"(://|www\.)\S*[/_=?&]$|https?:$|\w/$")
_LONGEST_WORD = 200


class Dehyphenator:
    """A dehyphenator goes by how the document spells a word, and else by rules of spelling."""

    def __init__(self, lines: Iterable[str], lang: str) -> None:
        self._language = language(lang)
        self._counts: Counter[str] = Counter()
        is_rest = False
        for line in lines:
            words = _WORD.findall(line.lower())
            # The halves of a broken word are no evidence.
            first, end = 1 if is_rest else 0, -1 if line.endswith("-") else None
            for word in words[first:end]:
                parts = word.split("-")
                self._counts.update(parts)
                self._counts.update(map("-".join, pairwise(parts)))
            is_rest = line.endswith("-")

    def _joint(self, left: str, right: str) -> str:
        """Return what stands between the parts: nothing, a hyphen, or a hyphen and a space."""
        closed = self._counts[(left + right).lower()]
        hyphenated = self._counts[f"{left}-{right}".lower()]
        if right in self._language.conjunctions and not closed and not hyphenated:
            return "- "
        if not left or not right:
            return "-"
        if left[-1].islower() and right[0].isupper():
            return "" if not self._language.joins_compounds and closed > hyphenated else "-"
        if closed or hyphenated:
            return "" if closed >= hyphenated else "-"
        if len(left) == 1 or not (left[-1].isalpha() and right[0].isalpha()):
            return "-"
        if left.isupper():  # "EU-weit" and "DNA-Test", but "EINLEI-TUNG".
            return "" if right.isupper() and not self._counts[left.lower()] else "-"
        # German writes compounds as one word; English has "well-known".
        are_words = all(len(part) > 3 and self._counts[part.lower()] for part in (left, right))
        return "-" if are_words and not self._language.joins_compounds else ""

    def join(self, lines: Sequence[str]) -> str:
        """Return the text of a paragraph."""
        parts = []
        for line, following in pairwise(lines):
            word = line[-_LONGEST_WORD:].rpartition(" ")[2]
            left, right = _LAST_PART.search(word), _FIRST_PART.match(following)
            if left and right and word.strip("-"):
                is_address = "://" in word
                parts.append(line[:-1] + ("-" if is_address else self._joint(left[1], right[0])))
            else:
                in_name = "/" in word and word.endswith(".") and following[0].islower()
                parts.append(line if in_name or _BROKEN_ADDRESS.search(word) else f"{line} ")
        return "".join([*parts, lines[-1]])
