"""A wording's true score counts all the ways to derive it, and not only the one that search found.

Chevelu et al. (2009) point out that a decoder's score for a paraphrase depends on its path.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

from moses_base.errors import PathArg
from moses_ext.paraphrase.language_model import LanguageModel
from phrase_tables.lexica.lexicon import Lexicon

Rule = tuple[int, int, tuple[str, ...], float]  # A start, an end, the new words and their weight.

_LM_WEIGHT = 0.25
_WORD_BONUS = 1.0  # As in Moses, this offsets the language model's liking for short sentences.


class TrueScorer:
    """An entry weighs the geometric mean of its probabilities; a word that stays weighs 1."""

    def __init__(self, lexicon: Lexicon, lm: PathArg) -> None:
        self._lm = LanguageModel(lm)
        self._targets: dict[str, list[tuple[tuple[str, ...], float]]] = defaultdict(list)
        weights = ((lexicon.probability * lexicon.reverse_probability) ** 0.5).tolist()
        for source, target, weight in zip(lexicon.sources, lexicon.targets, weights, strict=True):
            self._targets[source].append((tuple(target.split(" ")), weight))
        self._longest = max(source.count(" ") + 1 for source in self._targets)

    def rules(self, words: Sequence[str]) -> list[Rule]:
        """Return every entry that applies to the sentence, from left to right."""
        return [
            (start, end, target, weight)
            for start in range(len(words))
            for end in range(start + 1, min(start + self._longest, len(words)) + 1)
            for target, weight in self._targets.get(" ".join(words[start:end]), ())
        ]

    def scores(
        self, words: Sequence[str], rules: Sequence[Rule], wordings: Sequence[Sequence[str]]
    ) -> list[float]:
        """Return the natural log of each wording's score. `rules` are those of the sentence."""
        # The steps are keyed by their place and their first new word.
        steps: dict[tuple[int, str], list[Rule]] = defaultdict(list)
        for rule in [*((at, at + 1, (word,), 1.0) for at, word in enumerate(words)), *rules]:
            steps[rule[0], rule[2][0]].append(rule)
        fluency = self._lm.sentence_scores([" ".join(wording) for wording in wordings]).tolist()
        return [
            _log_sum_of_derivations(steps, len(words), tuple(wording))
            + _LM_WEIGHT * math.log(10) * log10
            + _WORD_BONUS * len(wording)
            for wording, log10 in zip(wordings, fluency, strict=True)
        ]


def _log_sum_of_derivations(
    steps: dict[tuple[int, str], list[Rule]], length: int, wording: tuple[str, ...]
) -> float:
    """Run the forward algorithm over the words read and the words written."""
    sums: list[dict[int, float]] = [defaultdict(float) for _ in range(length + 1)]
    sums[0][0] = 1.0
    for read in range(length):
        for written, total in sums[read].items():
            following = wording[written] if written < len(wording) else ""
            for _, end, target, weight in steps.get((read, following), ()):
                if wording[written : written + len(target)] == target:
                    sums[end][written + len(target)] += total * weight
    return math.log(max(sums[length][len(wording)], math.ulp(0)))
