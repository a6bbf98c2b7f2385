"""A compound is split (Koehn and Knight 2003), and its parts are translated one by one.

The forward system thereby learns to join them: "blood sugar level" becomes "Blutzuckerspiegel".
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import product

from moses_ext.guessing import Guesses
from phrase_tables.glossary import best_shares

_SHORTEST_PART = 3
_LONGEST_FILLER = 2  # As the "s" in "Arbeitszeit", or the "es" in "Tagesdosis".
_FILLER_COST = 0.4
_SHORT_PART_COST = 0.05  # Three letters often look like a word by chance.
_SPLITS = 2
_GUESSES_FOR_A_PART = 4
_GUESSES = 40


class CompoundSplitter:
    """`counts` are those of words, and `translate` gives the guesses for one of them.

    `patterns` say how the translations of the modifier {0} and the head {1} are joined.
    """

    def __init__(
        self,
        counts: Counter[str],
        translate: Callable[[str], Guesses],
        patterns: Mapping[str, float],
    ) -> None:
        self._counts, self._translate, self._patterns = counts, translate, patterns
        # Of the ways to write a word, the most frequent one stands for its part in a compound.
        self._words = {word.casefold(): word for word, _ in reversed(counts.most_common())}

    def _splits(self, word: str) -> Iterator[tuple[str, str, float]]:
        """Yield each way to read the word as a modifier and a head, with its strength."""
        if "-" in word.strip("-"):
            modifier, _, head = word.strip("-").rpartition("-")
            parts = [self._words.get(part.casefold(), part) for part in (modifier, head)]
            yield parts[0], parts[1], 1.0
            return
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
            found_head = self._words.get(word[cut:].casefold())
            for filler in range(_LONGEST_FILLER + 1) if found_head else ():
                found = self._words.get(word[: cut - filler].casefold())
                if found and found_head and len(found) >= _SHORTEST_PART:
                    short_parts = sum(len(part) == _SHORTEST_PART for part in (found, found_head))
                    cost = _FILLER_COST**filler * _SHORT_PART_COST**short_parts
                    yield (
                        found,
                        found_head,
                        cost * (self._counts[found] * self._counts[found_head]) ** 0.5,
                    )

    def guess(self, word: str) -> Guesses:
        """Return translations that are put together from those of the word's parts."""
        splits = sorted(self._splits(word), key=lambda split: -split[2])[:_SPLITS]
        total = sum(strength for *_, strength in splits)
        found: defaultdict[str, float] = defaultdict(float)
        for *parts, strength in splits:
            guesses = [self._translate(part)[:_GUESSES_FOR_A_PART] for part in parts]
            if "-" in word:  # A part such as an abbreviation may stay as it is.
                guesses = [own or [(part, 1.0)] for own, part in zip(guesses, parts, strict=True)]
            for (modifier, first), (head, second) in product(*guesses):
                for pattern, share in self._patterns.items():
                    found[pattern.format(modifier, head)] += (
                        strength / total * first * second * share
                    )
        confidence = sum(found.values())
        return [(text, confidence * share) for text, share in best_shares(found.items(), _GUESSES)]
