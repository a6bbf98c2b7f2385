"""These functions turn text into sorted chunks of n-gram rows. See native/rows.hh."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from moses_base.errors import InputError, PathArg, display_name
from moses_base.progress import Progress
from moses_base.reader import read_blocks
from moses_base.threads import ordered_map
from moses_ext.lm import _native
from moses_ext.lm.shelf import Shelf
from moses_ext.lm.tokens import BEGIN, END, Ids, number_blocks

_CHUNK_ROWS = 1 << 15


def training_blocks(texts: Sequence[PathArg]) -> Iterator[bytes]:
    """Yield the checked lines of all the texts. At least one must have a word."""
    progress = Progress("reading the text", "lines")
    empty = True
    for text in texts:
        for block in read_blocks(text, "tokens"):
            empty &= len(block.data) == block.lines
            progress.advance(block.lines)
            yield block.data
    if empty:
        names = ", ".join(map(display_name, texts)) or "the list of texts"
        raise InputError(f"{names}: has no words; a language model needs some text")


def read_tokens(
    texts: Sequence[PathArg], words: _native.Words, tokens: Shelf, threads: int
) -> NDArray[np.int64]:
    """Put the texts on the shelf as ids, and return each word's frequency."""
    frequencies = np.zeros(0, np.int64)
    for ids in number_blocks(training_blocks(texts), words, threads):
        if len(words) > len(frequencies):
            frequencies = np.pad(frequencies, (0, 2 * len(words) - len(frequencies)))
        np.add.at(frequencies, ids, 1)
        tokens.append(ids)
    return frequencies[: len(words)].copy()


def row_bytes(order: int) -> int:
    """Return the size of one row."""
    return (order + 1) * np.uint32().nbytes


def sorted_chunks(
    tokens: Shelf,
    frequencies: NDArray[np.int64],
    estimator: _native.Estimator,
    order: int,
    room: int,
    threads: int,
) -> Iterator[Ids]:
    """Sort and count the rows, passing over the tokens once for each `room` bytes of them.

    A chunk is valid until the next is asked for.
    """

    def sort_and_count(rows: Ids) -> Ids:
        rows = rows[: _native.sort_rows(rows)]
        estimator.count(rows)
        return rows

    rows_by_pivot = frequencies.copy()
    rows_by_pivot[BEGIN], rows_by_pivot[END] = frequencies[END], 0
    starts = np.concatenate([[0], np.cumsum(rows_by_pivot)])
    batches = _cuts(starts, room // row_bytes(order))
    table = np.empty((np.diff(starts[batches]).max(), order + 1), np.uint32)
    progress = Progress("counting n-grams", "words", int(starts[-1]))
    for first, last in pairwise(batches):
        local = starts[first : last + 1] - starts[first]
        cursors = local[:-1].copy()
        for ids in tokens:
            _native.scatter_rows(ids, first, cursors, table)
        edges = np.unique(local[_cuts(local, _CHUNK_ROWS)])
        yield from ordered_map(sort_and_count, (table[a:b] for a, b in pairwise(edges)), threads)
        progress.advance(int(local[-1]))


def _cuts(starts: NDArray[np.int64], rows: int) -> list[int]:
    """Split the pivots into ranges of at most `rows` rows, or of one pivot that has more."""
    cuts = [0]
    while cuts[-1] < len(starts) - 1:
        fitting = int(np.searchsorted(starts, starts[cuts[-1]] + rows, side="right")) - 1
        cuts.append(max(fitting, cuts[-1] + 1))
    return cuts
