"""A language model learns from a text, and with fractional counts from its paraphrases."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from moses_base.errors import InputError, PathArg, display_name
from moses_base.reader import read_lines
from moses_base.settings import public_function
from moses_ext.lm.estimate import TrainedLm, trained_lm
from moses_ext.lm.fractional import Occurrences, write_expected_model
from moses_ext.lm.settings import ParaphrasedLmSettings
from moses_ext.lm.tokens import BEGIN, END

MAX_WORDS = 5_000_000
_RESERVED = ("<unk>", "<s>", "</s>")  # In the order of their ids.
_HEADER = ["line", "score", "paraphrase"]
_LEAST_CHANCE = 1e-9

_Ngram = tuple[int, ...]


def run_training(settings: ParaphrasedLmSettings) -> TrainedLm:
    """Write an ARPA model of a tokenised text and of the n-grams that its paraphrases add.

    An n-gram that a line lacks counts once for that line, with `weight` times the score of the best
    paraphrase that has it. What a paraphrase shares with its line is not counted again.
    """
    lines = _read_text(settings.text)
    paraphrases = _read_pairs(settings.pairs, settings.text, len(lines))
    ids = {word: number for number, word in enumerate(_RESERVED)}
    orders = range(1, settings.order + 1)
    rows, chances = {n: array("I") for n in orders}, {n: array("d") for n in orders}

    def ngrams(line: str) -> list[_Ngram]:
        tokens = (BEGIN, *[ids.setdefault(word, len(ids)) for word in line.split(" ") if word], END)
        return [tokens[max(end - settings.order, 0) : end] for end in range(2, len(tokens) + 1)]

    def counted() -> Iterator[tuple[_Ngram, float]]:
        for number, line in enumerate(lines, 1):
            own = ngrams(line)
            yield from ((ngram, 1) for ngram in own)
            seen = set(own)
            for score, paraphrase in sorted(paraphrases.get(number, ()), reverse=True):
                if (chance := settings.weight * score) >= _LEAST_CHANCE:
                    new = [ngram for ngram in ngrams(paraphrase) if ngram not in seen]
                    seen.update(new)
                    yield from ((ngram, chance) for ngram in new)

    for ngram, chance in counted():
        rows[len(ngram)].extend(ngram)
        chances[len(ngram)].append(chance)
    occurrences = {
        n: Occurrences(np.array(rows[n], np.uint32).reshape(-1, n), np.array(chances[n]))
        for n in orders
    }
    written = write_expected_model(occurrences, list(ids), settings.vocab_pad, settings.output)
    return trained_lm(*written)


train_paraphrased_lm = public_function("train_paraphrased_lm", ParaphrasedLmSettings, run_training)


def _read_text(path: PathArg) -> list[str]:
    lines, words = [], 0
    for line in read_lines(path, "tokens"):
        lines.append(line)
        words += line.count(" ") + 1 if line else 0
        if words > MAX_WORDS:
            message = f"has over {MAX_WORDS:,} words, too many to hold in memory; use `lm train`"
            raise InputError(message, path)
    if words == 0:
        raise InputError("has no words; a language model needs some text", path)
    return lines


def _read_pairs(path: PathArg, text: PathArg, lines: int) -> dict[int, list[tuple[float, str]]]:
    """Return the scores and paraphrases of each line number."""
    rows = ((at, row.split(" ", 2)) for at, row in enumerate(read_lines(path, "tokens"), 1) if row)
    if next(rows, (0, []))[1] != _HEADER:
        message = "expected the columns line, score and paraphrase, as `paraphrase --pairs` writes"
        raise InputError(message, path, 1)
    found = defaultdict(list)
    for at, cells in rows:
        try:
            number, score, paraphrase = int(cells[0]), float(cells[1]), cells[2]
        except (ValueError, IndexError):
            number, score, paraphrase = 0, math.nan, ""
        if not (paraphrase and 0 <= score <= 1):
            message = "expected a line's number, a chance from 0 to 1 and a paraphrase"
            raise InputError(f"{message}; `paraphrase --method best` writes such scores", path, at)
        if not 1 <= number <= lines:
            message = f"{display_name(text)} has no line {number}; give the text of these pairs"
            raise InputError(message, path, at)
        found[number].append((score, paraphrase))
    return found
