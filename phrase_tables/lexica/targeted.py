"""A reference is reworded toward a translation, so that a right synonym is not scored as an error.

This is the targeted paraphrasing of Barančíková and Tamchyna (2014), by replacement. It does not
inflect the neighbouring words, so its output is for scoring and not for reading.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from phrase_tables.lexica.lexicon import Lexicon

_LEAST_STRENGTH = 0.02  # This is the geometric mean of an entry's two probabilities.
_SHORTEST_WORD = 4  # A shorter word is mostly a function word that was misaligned.
_LONGEST_PHRASE = 7
_TOKEN = re.compile(r"&#?\w+;|\w+(?:-\w+)*|\S")
_NEGATION = re.compile(r"nicht|nichts|nie|niemals|niemand\w*|kein\w*|ohne|not|no|never|without")


def _is_plain(phrase: str) -> bool:
    words = phrase.split(" ")
    is_free_of_facts = all(word.isalpha() and not _NEGATION.fullmatch(word) for word in words)
    return is_free_of_facts and max(map(len, words)) >= _SHORTEST_WORD


class Targeter:
    """A targeter holds the sure entries of a lexicon, in lower case and the strongest first."""

    def __init__(self, lexicon: Lexicon) -> None:
        strengths = map(math.sqrt, (lexicon.probability * lexicon.reverse_probability).tolist())
        entries = zip(strengths, lexicon.sources, lexicon.targets, strict=True)
        self._targets: dict[str, list[str]] = defaultdict(list)
        for strength, source, target in sorted(entries, reverse=True):
            source, target = source.lower(), target.lower()
            if strength >= _LEAST_STRENGTH and _is_plain(source) and _is_plain(target):
                self._targets[source].append(target)

    def reworded(self, reference: str, hypothesis: str) -> str:
        """Return the reference with the hypothesis's synonyms for words that only it has."""
        tokens, offered = list(_TOKEN.finditer(reference)), _TOKEN.findall(hypothesis)
        words = [token[0].lower() for token in tokens]
        own, other = Counter(words), Counter(word.lower() for word in offered)
        unmatched, spare = own - other, other - own
        spellings = {
            " ".join(offered[start:end]).lower(): " ".join(offered[start:end])
            for start in range(len(offered))
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(offered)) + 1)
        }

        def replacement(start: int) -> tuple[int, str] | None:
            for end in range(min(start + _LONGEST_PHRASE, len(words)), start, -1):
                for target in self._targets.get(" ".join(words[start:end]), ()):
                    old, new = Counter(words[start:end]), Counter(target.split(" "))
                    lost, gained = old - new, new - old
                    if (
                        target in spellings
                        and lost
                        and gained
                        and lost <= unmatched
                        and gained <= spare
                    ):
                        unmatched.subtract(lost)
                        spare.subtract(gained)
                        return end, spellings[target]
            return None

        pieces, copied, start = [], 0, 0
        while start < len(words):
            end, new = replacement(start) or (start + 1, "")
            if new:
                pieces += [reference[copied : tokens[start].start()], new]
                copied = tokens[end - 1].end()
            start = end
        return "".join([*pieces, reference[copied:]])


def targeted_references(
    lexicon: Lexicon, references: Sequence[str], hypotheses: Sequence[str]
) -> list[str]:
    """Return each reference, raw or tokenised, reworded toward its hypothesis."""
    targeter = Targeter(lexicon)
    return [targeter.reworded(*pair) for pair in zip(references, hypotheses, strict=True)]
