"""This drafter translates and scores with a stored model."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from moses_base.errors import InputError
from moses_ext.translating.drafts.engine import LOST, Draft, Drafter
from moses_ext.translating.drafts.neural.stored import (
    SOURCE_SUBWORDS,
    TARGET_SUBWORDS,
    Subwords,
    read_prompt,
    require_libraries,
)

BEAM = 4
BATCH_SENTENCES = 32

_MOST_PIECES = 400  # The models were trained on 512, and a translation is longer than its source.
_GROWTH, _SLACK = 2, 20  # A translation with more pieces than these allow has run into a loop.
_END, _UNKNOWN, _SPACE = "</s>", "<unk>", "▁"


class NeuralDrafter(Drafter):
    """It runs the model with 8-bit weights, and gives the whole beam as drafts."""

    def __init__(self, folder: Path, threads: int, beam: int = BEAM) -> None:
        require_libraries("ctranslate2", "sentencepiece")
        import ctranslate2

        subwords = folder / SOURCE_SUBWORDS, folder / TARGET_SUBWORDS
        self._subwords, self._beam = Subwords(*subwords, read_prompt(folder)), beam
        try:
            # Each batch stays on one thread, so their number does not change any sum.
            self._model = ctranslate2.Translator(
                str(folder), compute_type="int8", inter_threads=threads, intra_threads=1
            )
        except (RuntimeError, ValueError) as error:
            raise InputError(f"is damaged ({error}); adapt the system again", folder) from None

    def drafts(self, sentences: Sequence[str]) -> list[list[Draft]]:
        inputs = list(map(self._subwords.source, sentences))
        order = [n for n, pieces in enumerate(inputs) if len(pieces) <= _MOST_PIECES]
        order.sort(key=lambda n: len(inputs[n]))
        pending = []
        for first in range(0, len(order), BATCH_SENTENCES):
            batch = [inputs[n] for n in order[first : first + BATCH_SENTENCES]]
            pending += self._model.translate_batch(
                batch,
                asynchronous=True,
                beam_size=self._beam,
                num_hypotheses=self._beam,
                length_penalty=0,  # With one, the search may end before its best draft does.
                max_decoding_length=_longest(batch[-1]),
                return_scores=True,
                return_end_token=True,
            )
        found: list[list[Draft]] = [[] for _ in sentences]
        for number, result in zip(order, pending, strict=True):
            found[number] = _finished_drafts(result.result(), _longest(inputs[number]))
        return found

    def word_scores(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        words = [self._subwords.target_words(text) for _, text in pairs]
        results = self._model.score_batch(
            [self._subwords.source(sentence) for sentence, _ in pairs],
            [[piece for word in own for piece in word] for own in words],
            max_batch_size=BATCH_SENTENCES,
        )
        scores = []
        for own, result in zip(words, results, strict=True):
            of_pieces = iter(result.log_probs)
            scores.append([*(sum(islice(of_pieces, len(word))) for word in own), sum(of_pieces)])
        return scores

    def lost_characters(self, sentence: str) -> list[str]:
        return self._subwords.unknown(sentence)


def _longest(source: Sequence[str]) -> int:
    return _GROWTH * len(source) + _SLACK


def _finished_drafts(result: Any, longest: int) -> list[Draft]:
    """Return the hypotheses that came to their end, by the mean score of their pieces."""
    scored = zip(result.hypotheses, result.scores, strict=True)
    return [
        Draft(_text(pieces[:-1]), score)
        for pieces, score in sorted(scored, key=lambda each: -each[1] / max(1, len(each[0])))
        if pieces[-1:] == [_END] and len(pieces) <= longest
    ]


def _text(pieces: Sequence[str]) -> str:
    joined = "".join(LOST if piece == _UNKNOWN else piece for piece in pieces)
    return " ".join(joined.replace(_SPACE, " ").split())
