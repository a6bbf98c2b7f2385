"""A masked language model reads a sentence with and without each swap.

A synonym gets nearly the old word's vector in that place, leaves the vectors around it alone, and
is what the model takes the old word for. Swaps that stand far apart share one reading, which saves
most of the time. No word is masked: that would take further readings, and hardly rates better.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from moses_base.errors import InputError
from moses_ext.languages.grammar import (
    MARKUP,
    PLACEHOLDER,
    Change,
    Evidence,
    Floats,
    Part,
    Sentence,
)
from moses_ext.paraphrase.raw_text import capitalised
from moses_ext.text.escapes import unescape

try:
    import torch
    import transformers

    from moses_ext.paraphrase.quantised import quantise
except ImportError:
    raise InputError("a judge needs an extra; in the checkout, pip install '.[judge]'") from None

_GAP = 2  # This many words stand between two swaps of one reading.
_REACH = 2  # A swap's effect is measured on this many words on either side.
_LEAST_LOG_PROBABILITY = -16.0


class _Reading(NamedTuple):
    """A reading is the sentence with some parts replaced, and what the model makes of it."""

    pieces: list[int]
    starts: list[int]  # Word n has the pieces from starts[n] up to starts[n + 1].
    vectors: Floats  # By the piece, and then by the layer.
    last_states: Any  # The model predicts each piece from these.

    def places(self, part: Part) -> range:
        return range(self.starts[part.start], self.starts[part.end])


class Judge:
    """Threads may share a judge. Each sentence is read alone, so no other affects its result."""

    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._tokeniser = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            self._model, found = transformers.AutoModelForMaskedLM.from_pretrained(
                name,
                dtype=torch.float32,
                output_loading_info=True,
                trust_remote_code=False,
            )
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(
                f"cannot load the judge '{name}' ({reason}); name a masked language model's "
                "folder, or one on the hub, such as distilbert/distilbert-base-german-cased"
            ) from None
        if found["missing_keys"] or self._tokeniser.mask_token_id is None:
            raise InputError(f"the judge '{name}' cannot predict a masked word; name one that can")
        quantise(self._model)
        # Predicting words takes a third of the time, so it is done only where it is needed.
        self._predict = self._model.get_output_embeddings()
        nothing: Any = torch.nn.Identity()
        nothing.bias = self._predict.bias
        self._model.set_output_embeddings(nothing)
        self._most_pieces = self._model.config.max_position_embeddings - 2
        self._pieces_of = lru_cache(1 << 17)(self._cut)

    def _cut(self, word: str) -> list[int]:
        text = {PLACEHOLDER: "X", MARKUP: "-"}.get(word[0]) or unescape(word)
        pieces: list[int] = self._tokeniser.encode(f" {text}", add_special_tokens=False)
        return pieces or [self._tokeniser.unk_token_id]

    def _words(self, sentence: Sentence, parts: Sequence[Part]) -> list[list[int]]:
        """Return the pieces of each word, and of the end."""
        words = [self._pieces_of(word) for word in sentence.written]
        for start, end, new in parts:
            pieces = []
            for number, word in enumerate(new or ()):
                is_initial = number == 0 and start in sentence.starts
                pieces += self._pieces_of(capitalised(word) if is_initial else word)
            if start == end:
                words[start - 1] = words[start - 1] + pieces
            else:
                words[start:end] = [pieces, *[[]] * (end - start - 1)]
        return [*words, [self._tokeniser.sep_token_id]]

    def _readings(self, sentence: Sentence, groups: list[list[Part]]) -> list[_Reading]:
        """Read the sentence once with each group of parts. Return nothing if it is too long."""
        texts = [self._words(sentence, group) for group in groups]
        rows = [[self._tokeniser.cls_token_id, *chain(*words)] for words in texts]
        length = max(map(len, rows))
        if length > self._most_pieces:
            return []
        pieces = torch.tensor([row + [-1] * (length - len(row)) for row in rows])
        answer = self._model(
            pieces.clamp(min=0), attention_mask=pieces >= 0, output_hidden_states=True
        )
        depth = len(answer.hidden_states) - 1
        layers = [answer.hidden_states[round(depth * third / 3)] for third in range(4)]
        vectors = torch.stack(layers, dim=2).numpy()
        starts = (list(accumulate(map(len, words), initial=1)) for words in texts)
        return list(map(_Reading, rows, starts, vectors, answer.logits))

    def _predicted(self, wanted: Sequence[tuple[_Reading, int]]) -> Iterator[Floats]:
        """Yield the log probability of every piece, for each place of a reading."""
        states = torch.stack([reading.last_states[place] for reading, place in wanted])
        yield from self._predict(states).log_softmax(-1).numpy()

    def read(self, sentence: Sentence, swaps: Sequence[Change]) -> bool:
        """Add to each swap's evidence. Return False if the sentence is too long for the model."""
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # The sums then do not depend on the number of threads.
        try:
            with torch.inference_mode():
                return self._read(sentence, swaps)
        finally:
            torch.set_num_threads(threads)

    def _read(self, sentence: Sentence, swaps: Sequence[Change]) -> bool:
        places = [Part(*swap.parts[0][:2]) for swap in swaps]
        groups: list[list[Part]] = [[]]  # The first reading is the sentence itself.
        with_swaps = [_placed(swap.parts, groups) for swap in swaps]
        readings = self._readings(sentence, groups)
        if not readings:
            return False
        old, news = readings[0], [readings[number] for number in with_swaps]
        starts = sorted({place.start for place in places})
        wanted = [(old, old.starts[start]) for start in starts]
        wanted += [
            (new, at) for new, place in zip(news, places, strict=True) for at in new.places(place)
        ]
        predicted = self._predicted(wanted)
        expected = {start: next(predicted) for start in starts}
        for swap, new, place in zip(swaps, news, places, strict=True):
            surprise = -sum(float(next(predicted)[new.pieces[at]]) for at in new.places(place))
            swap.evidence["judged"] = 1
            swap.evidence["judge would correct the new"] = math.log(0.01 + surprise)
            swap.evidence.update(_likeness(old, new, place))
            swap.evidence.update(_expectation(old, new, place, expected[place.start]))
        return True


def _placed(parts: Sequence[Part], groups: list[list[Part]]) -> int:
    """Put some parts into the first reading that has room for them, and return its number."""
    for number, group in enumerate(groups[1:], 1):
        if all(a.end + _GAP <= b.start or b.end + _GAP <= a.start for a in parts for b in group):
            group += parts
            return number
    groups.append(list(parts))
    return len(groups) - 1


def _expectation(old: _Reading, new: _Reading, place: Part, predicted: Floats) -> Evidence:
    """Return how likely the new word's first piece is where the old word stands."""
    old_piece, new_piece = (each.pieces[each.starts[place.start]] for each in (old, new))
    return {
        "judge reads the old as the new": max(float(predicted[new_piece]), _LEAST_LOG_PROBABILITY),
        "log pieces of the old": math.log(len(old.places(place))),
        "log pieces of the new": math.log(len(new.places(place))),
        "same first piece": old_piece == new_piece,
    }


def _likeness(old: _Reading, new: _Reading, place: Part) -> Evidence:
    """Compare two readings' vectors in the place of a swap, and around it."""
    inside = _cosines(*(each.vectors[each.places(place)].mean(axis=0) for each in (old, new)))
    last = min(place.end + _REACH, len(old.starts) - 1)
    around = [*range(max(place.start - _REACH, 0), place.start), *range(place.end, last)]
    beside = _cosines(*(each.vectors[[each.starts[n] for n in around]] for each in (old, new)))
    change = np.log((1 - beside).sum(axis=0).clip(0) + 0.003).tolist()
    found = {f"judge's likeness {layer}": value for layer, value in enumerate(inside.tolist())}
    return found | {f"judge's change around {layer}": change[layer] for layer in (2, 3)}


def _cosines(one: Floats, other: Floats) -> Floats:
    lengths = np.linalg.norm(one, axis=-1) * np.linalg.norm(other, axis=-1)
    cosines: Floats = (one * other).sum(axis=-1) / lengths
    return cosines
