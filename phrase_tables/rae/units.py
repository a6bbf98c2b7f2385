"""Two words that belong together become one unit with its own vector, as in word2phrase.

The score is that of Mikolov et al. (2013).
"""

from collections.abc import Container, Mapping, Sequence

from phrase_tables._native import PhraseCounter
from phrase_tables.rae.texts import Texts

JOINER = "|"  # No token has a bar.

_DISCOUNT = 5
_LEAST_SCORE = 100
_MOST_UNITS = 100_000
_MOST_COUNTED = 2_000_000


def find_units(texts: Texts, counts: Mapping[str, int]) -> dict[str, int]:
    """Return the units of two alphabetic words, with their counts."""
    counter = PhraseCounter([word for word in counts if word.isalpha()], 2, _MOST_COUNTED)
    for block in texts.blocks():
        counter.add(block)
    total, units = sum(counts.values()), {}
    for pair, count in counter.top(False, _MOST_UNITS, _DISCOUNT + 1):
        first, second = pair.split(" ")
        if (count - _DISCOUNT) * total > _LEAST_SCORE * counts[first] * counts[second]:
            units[first + JOINER + second] = count
    return units


def joined(words: Sequence[str], units: Container[str]) -> list[str]:
    """Return the words with each unit as one token, found from left to right."""
    tokens: list[str] = []
    for word in words:
        if tokens and tokens[-1] + JOINER + word in units:
            tokens[-1] += JOINER + word
        else:
            tokens.append(word)
    return tokens
