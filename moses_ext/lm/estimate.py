"""Interpolated modified Kneser-Ney estimation, with the values of KenLM's lmplz."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from moses_base.errors import InputError, PathArg
from moses_base.progress import log
from moses_base.threads import ordered_map, thread_count
from moses_base.writer import check_writable
from moses_ext.lm import _native, budget
from moses_ext.lm.arpa import ENTRIES_PER_PIECE, write_arpa
from moses_ext.lm.counting import read_tokens, sorted_chunks
from moses_ext.lm.lmplz import run_lmplz
from moses_ext.lm.loading import MAX_ORDER
from moses_ext.lm.shelf import Shelf
from moses_ext.lm.tokens import Ids


@dataclass(frozen=True)
class TrainedLm:
    """What `train_lm` wrote."""

    order: int
    ngrams: list[int]  # How many of each order, from 1.
    discount_fallbacks: list[int]  # The orders that got the discounts 0.5, 1 and 1.5.


def train_lm(
    text: PathArg | Sequence[PathArg],
    output: PathArg,
    *,
    order: int = 4,
    vocab_pad: int = 0,
    threads: int | None = None,
    memory: int | None = None,
    lmplz: PathArg | None = None,
) -> TrainedLm:
    """Write an ARPA model of one tokenised text, or of several joined.

    `vocab_pad` spreads the probability of unknown words as if the vocabulary had that size.
    `memory` is a limit in bytes, kept by spilling to disk. `lmplz` names a program to hand over to.
    """
    texts = [text] if isinstance(text, str | os.PathLike) else list(text)
    if not 1 <= order <= MAX_ORDER:
        raise InputError(f"the order must be from 1 to {MAX_ORDER}, not {order}")
    if not 0 <= vocab_pad < 2**63:
        raise InputError(f"the padded vocabulary size must be 0 or more, not {vocab_pad}")
    check_writable(output)
    threads = thread_count(threads)
    if lmplz is None:
        ngrams, fallbacks = _estimate(texts, output, order, vocab_pad, threads, memory)
    else:
        memory = memory or budget.DEFAULT_MEMORY
        ngrams, fallbacks = run_lmplz(lmplz, texts, output, order, vocab_pad, memory)
    if fallbacks:
        log.warning(
            "the text is too small or repetitive to estimate discounts for order %s; "
            "using 0.5, 1 and 1.5",
            ", ".join(map(str, fallbacks)),
        )
    return TrainedLm(order, ngrams, fallbacks)


def _estimate(
    texts: Sequence[PathArg],
    output: PathArg,
    order: int,
    vocab_pad: int,
    threads: int,
    memory: int | None,
) -> tuple[list[int], list[int]]:
    words = _native.Words()
    with closing(Shelf(budget.token_room(memory))) as tokens:
        frequencies = read_tokens(texts, words, tokens, budget.reading_threads(memory, threads))
        threads, batch_room, chunk_room = budget.plan(memory, frequencies, order, threads)
        estimator = _native.Estimator(words, frequencies, order)
        with closing(Shelf(chunk_room)) as chunks:
            if order > 1:
                chunks.extend(
                    sorted_chunks(tokens, frequencies, estimator, order, batch_room, threads)
                )
            tokens.close()
            estimator.discount(vocab_pad)
            for _ in ordered_map(estimator.store_backoffs, chunks, threads):
                pass
            orders = range(1, order + 1)
            sizes = [estimator.size(n) for n in orders]
            write_arpa(output, sizes, partial(_section, estimator, chunks, threads))
    return sizes, [n for n in orders if estimator.fell_back(n)]


def _section(
    estimator: _native.Estimator, chunks: Shelf, threads: int, order: int
) -> Iterator[bytes]:
    """The ARPA entries of one order."""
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
