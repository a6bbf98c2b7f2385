"""This module estimates interpolated modified Kneser-Ney models, with the values of lmplz."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from moses_base.errors import PathArg
from moses_base.progress import log
from moses_base.settings import each_value, public_function
from moses_base.threads import ordered_map, thread_count
from moses_ext.lm import _native, budget
from moses_ext.lm.arpa import ENTRIES_PER_PIECE, write_arpa
from moses_ext.lm.counting import read_tokens, sorted_chunks
from moses_ext.lm.lmplz import run_lmplz
from moses_ext.lm.settings import TrainLmSettings
from moses_ext.lm.shelf import Shelf
from moses_ext.lm.tokens import Ids


@dataclass(frozen=True)
class TrainedLm:
    """This describes the model that `train_lm` wrote."""

    order: int
    ngrams: list[int]  # How many of each order, from 1.
    discount_fallbacks: list[int]  # The orders that got the discounts 0.5, 1 and 1.5.


def run_training(settings: TrainLmSettings) -> TrainedLm:
    """Write an ARPA model of one tokenised text, or of several joined.

    `vocab_pad` spreads the probability of unknown words as if the vocabulary had that size.
    `prune` leaves out n-grams that occur at most so often, with a limit for each order.
    `memory` is a limit in bytes, kept by spilling to disk. `lmplz` names a program to hand over to.
    """
    texts = each_value(settings.text)
    if settings.lmplz is None:
        ngrams, fallbacks = _estimate(texts, settings)
    else:
        ngrams, fallbacks = run_lmplz(settings.lmplz, texts, settings)
    return trained_lm(ngrams, fallbacks)


train_lm = public_function("train_lm", TrainLmSettings, run_training)


def trained_lm(ngrams: list[int], fallbacks: list[int]) -> TrainedLm:
    """Return the description of a new model, and warn if its discounts fell back."""
    if fallbacks:
        log.warning(
            "the text is too small or repetitive to estimate discounts for order %s; "
            "using 0.5, 1 and 1.5",
            ", ".join(map(str, fallbacks)),
        )
    return TrainedLm(len(ngrams), ngrams, fallbacks)


def _estimate(texts: Sequence[PathArg], settings: TrainLmSettings) -> tuple[list[int], list[int]]:
    """Return the number of n-grams by order, and the orders whose discounts fell back."""
    order, memory, threads = settings.order, settings.memory, thread_count(settings.threads)
    words = _native.Words()
    with closing(Shelf(budget.token_room(memory))) as tokens:
        frequencies = read_tokens(texts, words, tokens, budget.reading_threads(memory, threads))
        threads, batch_room, chunk_room = budget.plan(memory, frequencies, order, threads)
        estimator = _native.Estimator(words, frequencies, order, list(settings.prune))
        with closing(Shelf(chunk_room)) as chunks:
            if order > 1:
                chunks.extend(
                    sorted_chunks(tokens, frequencies, estimator, order, batch_room, threads)
                )
            tokens.close()
            estimator.discount(settings.vocab_pad)
            for _ in ordered_map(estimator.store_backoffs, chunks, threads):
                pass
            orders = range(1, order + 1)
            sizes = [estimator.size(n) for n in orders]
            write_arpa(settings.output, sizes, partial(_section, estimator, chunks, threads))
    return sizes, [n for n in orders if estimator.fell_back(n)]


def _section(
    estimator: _native.Estimator, chunks: Shelf, threads: int, order: int
) -> Iterator[bytes]:
    """Return the ARPA entries of one order."""
    if order == 1:
        starts = range(0, estimator.size(1), ENTRIES_PER_PIECE)
        return (estimator.format_unigrams(at, at + ENTRIES_PER_PIECE) for at in starts)

    def estimate(rows: Ids) -> tuple[Ids, _native.Entries]:
        return rows, estimator.probabilities(rows, order)

    def pieces() -> Iterator[tuple[Ids, _native.Entries, int, int]]:
        for rows, entries in ordered_map(estimate, chunks, threads):
            estimator.attach_backoffs(entries)
            for at in range(0, len(entries), ENTRIES_PER_PIECE):
                yield rows, entries, at, at + ENTRIES_PER_PIECE

    return ordered_map(lambda piece: estimator.format(*piece), pieces(), threads)
