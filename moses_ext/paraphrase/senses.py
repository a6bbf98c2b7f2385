"""A word has a sense for each of its pivots, and its sentence decides between them.

A pivot lexicon no longer names the pivots, but it shows them in two ways. A longer phrase has only
the pivots that fit its context, so its paraphrases have the right sense. And two synonyms of a word
paraphrase each other if they came through the same pivot, so they vouch for each other as far as
they fit the sentence.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from moses_ext.paraphrase.evidence import Evidence, Synonyms
from moses_ext.paraphrase.german.opposites import stem
from moses_ext.paraphrase.language_model import LanguageModel

_CONTEXT = 2  # This many tokens around a word count as its context.
_RIVALS = 6
_LEAST_PROBABILITY = 0.01
_SHARPNESS = 0.5  # The language model's probabilities are raised to this power.
_RAREST = -7.0  # The unigram score that stands for an unknown word.
_DOUBT = 0.02  # This much probability speaks for no sense.


class Senses:
    """This tells whether a new word has the sense that the old one has in one sentence."""

    def __init__(self, synonyms: Synonyms, lm: LanguageModel, tokens: Sequence[str]) -> None:
        self._entries, self._lm, self._tokens = synonyms.entries, lm, tokens
        self._rivals: dict[tuple[int, int], dict[str, float]] = {}

    def evidence(self, start: int, end: int, new: str) -> Evidence:
        """Return the evidence for a new word in the place of the tokens from `start` to `end`."""
        wanted, old = stem(new), stem(" ".join(self._tokens[start:end]))
        supports = others = 0.0
        for target, probability in self._of_longer_phrases(start, end):
            stems = {stem(target), *map(stem, target.split(" "))}
            if wanted in stems:
                supports += probability
            elif old not in stems:
                others += probability
        if (start, end) not in self._rivals:
            self._rivals[start, end] = self._fitting_rivals(start, end)
        rivals, own = self._rivals[start, end], self._entries.get(new, {})
        shared = sum(weight for rival, weight in rivals.items() if rival == new or rival in own)
        return {
            "pivots of the phrase": supports / (supports + others + _DOUBT),
            "other pivots of the phrase": others / (supports + others + _DOUBT),
            "pivots that fit": shared / (sum(rivals.values()) + _DOUBT),
        }

    def _of_longer_phrases(self, start: int, end: int) -> Iterator[tuple[str, float]]:
        """Yield the paraphrases of the phrases around some tokens, with their probabilities."""
        for first in range(max(start - _CONTEXT, 0), start + 1):
            furthest = min(end + _CONTEXT - (start - first), len(self._tokens))
            for last in range(end + (first == start), furthest + 1):
                entries = self._entries.get(" ".join(self._tokens[first:last]), {})
                yield from ((target, forward) for target, (forward, _) in entries.items())

    def _fitting_rivals(self, start: int, end: int) -> dict[str, float]:
        """Return the likeliest synonyms in any sense, weighted by how the sentence favours them."""
        tokens = self._tokens
        entries = self._entries[" ".join(tokens[start:end])]
        likely = {new: p for new, (p, _) in entries.items() if p >= _LEAST_PROBABILITY}
        rivals = sorted((new for new in likely if " " not in new), key=lambda new: -likely[new])
        if not (rivals := rivals[:_RIVALS]):
            return {}
        before, after = tokens[max(start - _CONTEXT, 0) : start], tokens[end : end + _CONTEXT]
        fits = self._lm.sentence_scores([" ".join([*before, word, *after]) for word in rivals])
        fits -= np.maximum(self._lm.word_scores(rivals), _RAREST)
        weights = (10 ** (_SHARPNESS * (fits - fits.max()))).tolist()
        return {
            rival: likely[rival] * weight for rival, weight in zip(rivals, weights, strict=True)
        }
