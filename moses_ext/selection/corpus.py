"""A corpus is an array of word ids. A large one is a temporary file that is mapped into memory."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from moses_base.errors import PathArg, display_name
from moses_base.progress import Progress
from moses_base.reader import Skipped, read_blocks
from moses_ext.lm._native import Words
from moses_ext.lm.tokens import END, Ids, number_blocks
from moses_ext.selection import _native

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool_]

_MEMORY_BYTES = 1 << 22


@dataclass(frozen=True, eq=False)
class Corpus:
    """Line i is `tokens[starts[i] : starts[i + 1]]`: its words, then </s>."""

    tokens: Ids
    starts: Integers

    @staticmethod
    def of(blocks: Iterable[Ids]) -> "Corpus":
        """Join blocks of whole lines."""
        starts, size = [np.zeros(1, np.int64)], 0
        with tempfile.SpooledTemporaryFile(_MEMORY_BYTES, prefix="moses-ext-") as file:
            for ids in blocks:
                file.write(ids.data)
                starts.append(np.flatnonzero(ids == END) + (size + 1))
                size += len(ids)
            if file.tell() > _MEMORY_BYTES:
                file.flush()
                return Corpus(np.asarray(np.memmap(file, np.uint32, "r")), np.concatenate(starts))
            file.seek(0)
            return Corpus(np.frombuffer(file.read(), np.uint32), np.concatenate(starts))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus(
            np.concatenate([self.tokens, other.tokens]),
            np.concatenate([self.starts, other.starts[1:] + len(self.tokens)]),
        )

    @cached_property
    def lengths(self) -> Integers:
        """The number of words in each line."""
        return np.diff(self.starts) - 1

    def take(self, lines: Integers) -> "Corpus":
        """Return a copy of these lines, in this order."""
        starts = np.concatenate([[0], np.cumsum(self.lengths[lines] + 1)])
        return Corpus(_native.take_lines(self, lines), starts)

    def where(self, wanted: Flags) -> "Corpus":
        """Return a copy of the marked lines."""
        return self.take(np.flatnonzero(wanted))

    def part(self, lines: range) -> "Corpus":
        """Return a view of consecutive lines."""
        starts = self.starts[lines.start : lines.stop + 1]
        return Corpus(self.tokens[starts[0] : starts[-1]], starts - starts[0])

    def parts(self, lines: int) -> Iterator["Corpus"]:
        """Yield views of so many lines at a time."""
        return (self.part(range(first, first + lines)) for first in range(0, len(self), lines))

    def text(self, line: int, words: Words) -> str:
        """Return the text of one line."""
        return " ".join(words.spell(self.tokens[self.starts[line] : self.starts[line + 1] - 1]))

    def counts(self, words: int) -> Integers:
        """Return how often each of the first `words` ids occurs."""
        return _native.count_words(self, words)

    def hashes(self, threads: int = 1) -> Hashes:
        """Return a number for each line, which is equal for equal lines."""
        return _native.hash_lines(self, threads)

    def reaching(self, lines: Integers, words: int) -> Integers:
        """Return the shortest start of `lines` that has `words` words, or all of them."""
        return lines[: np.searchsorted(np.cumsum(self.lengths[lines[:words]]), words) + 1]


def read_corpus(
    path: PathArg, words: Words, threads: int = 1, skipped: Skipped | None = None
) -> Corpus:
    """Read tokenised text, adding its new words to `words`. Skipped lines are empty."""
    progress = Progress(f"reading {display_name(path)}", "lines")

    def blocks() -> Iterator[bytes]:
        for block in read_blocks(path, "tokens", skipped=skipped):
            progress.advance(block.lines)
            yield block.data

    return Corpus.of(number_blocks(blocks(), words, threads))
