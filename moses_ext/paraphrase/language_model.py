"""A language model is asked here about phrases, and about the company that a word keeps."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from moses_base.errors import PathArg, blame
from moses_ext.languages.grammar import Floats
from moses_ext.lm.loading import load_model, loadable

# No model knows this token, so the word after it is scored without a history.
_BREAK = "|break|"
_WORD = "|word|"
_ROUNDING = 1e-3  # In log10. A smaller gain over the backed-off score is no sign of an n-gram.


class LanguageModel:
    """This is an ARPA or KenLM model in memory. All scores are log10 probabilities."""

    def __init__(self, path: PathArg) -> None:
        with loadable(path) as file, blame(path):
            self._model = load_model(file)
        self.word_score = lru_cache(1 << 18)(self._word_score)

    def _word_score(self, word: str) -> float:
        scores, is_unknown = self._model.score(f"{_BREAK} {word}\n".encode())
        return -math.inf if is_unknown[1] else float(scores[1])

    def _scores(self, text: str) -> Floats:
        """Return the score of each token of one line."""
        return self._model.score(f"{text}\n".encode())[0][:-1].astype(np.float64)

    def sentence_scores(self, lines: Sequence[str]) -> Floats:
        """Return the score of each whole sentence."""
        if not lines:
            return np.zeros(0)
        scores = self._model.score("".join(f"{line}\n" for line in lines).encode())[0]
        lengths = np.array([line.count(" ") + 2 if line else 1 for line in lines])
        totals: Floats = np.add.reduceat(scores.astype(np.float64), np.cumsum(lengths) - lengths)
        return totals

    def word_scores(self, words: Sequence[str]) -> Floats:
        """Return each word's unigram score, or minus infinity if the model does not know it."""
        text = " ".join(f"{_BREAK} {word}" for word in words)
        scores, is_unknown = self._model.score(f"{text}\n".encode())
        return np.where(is_unknown[1::2], -np.inf, scores[1::2].astype(np.float64))

    def attraction(self, ngrams: Sequence[Sequence[str]]) -> Floats:
        """Return how much likelier each n-gram's last word is than if it were backed off.

        The result is 0 for an n-gram that the model has never seen.
        """
        if not ngrams:
            return np.zeros(0)
        # After a history, an unknown word costs its unigram score and all the back-off weights.
        tokens: list[str] = []
        ends: list[int] = []
        for *longer, word in ngrams:
            for history in (longer, longer[1:]):
                tokens += (_BREAK, *history, word, _BREAK, *history, _BREAK)
                ends += (len(tokens) - len(history) - 3, len(tokens) - 1)
        scores = self._scores(" ".join(tokens))
        seen, unseen, shorter, shorter_unseen = scores[ends].reshape(-1, 4).T
        gain: Floats = (seen - unseen) - (shorter - shorter_unseen)
        return np.where(gain > _ROUNDING, gain, 0)

    def company(self, words: Sequence[str], others: Sequence[str]) -> tuple[Floats, Floats]:
        """Return how often each of `others` stands before each word, and how often after it.

        Both arrays have a row for each word, in proportion to the discounted bigram counts.
        """
        unknown = self._scores(f"{_BREAK} {_BREAK}")[1]

        def alone_and_backoff(tokens: Sequence[str]) -> tuple[Floats, Floats]:
            scores = self._scores(" ".join(f"{_BREAK} {token} {_BREAK}" for token in tokens))
            return scores[1::3], scores[2::3] - unknown

        word_alone, word_backoff = alone_and_backoff(words)
        other_alone, other_backoff = alone_and_backoff(others)
        probe = " ".join(f"{_BREAK} {other} {_WORD} {_BREAK} {_WORD} {other}" for other in others)
        scores = self._scores(" ".join(probe.replace(_WORD, word) for word in words))
        scores = scores.reshape(len(words), len(others), 6)
        before = _seen_part(scores[:, :, 2], other_backoff + word_alone[:, None])
        after = _seen_part(scores[:, :, 5], word_backoff[:, None] + other_alone)
        return before * 10**other_alone, after


def _seen_part(scores: Floats, backed_off: Floats) -> Floats:
    """Return the part of each probability that comes from the bigram's own count."""
    return np.where(scores - backed_off > _ROUNDING, 10**scores - 10**backed_off, 0)
