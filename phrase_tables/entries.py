"""A block of phrase-table lines is held as columns, with each phrase replaced by its hash."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moses_base.errors import PathArg, blame
from moses_base.reader import Block, read_blocks
from moses_base.threads import ordered_map
from phrase_tables import _native
from phrase_tables.table import table_blocks

Hashes = NDArray[np.uint64]
Floats = NDArray[np.float32]
Rows = NDArray[np.int64]

# These are the places of the four scores that Moses's training writes first.
INVERSE, INVERSE_LEXICAL, DIRECT, DIRECT_LEXICAL = range(STANDARD_SCORES := 4)
TARGET_COUNT, SOURCE_COUNT, PAIR_COUNT = range(3)

_PAIR_FACTOR = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Phrases:
    """Each array has one row for each line of `text`. The scores are left unread."""

    text: bytes
    source: Hashes
    target: Hashes
    source_length: NDArray[np.int32]
    target_length: NDArray[np.int32]
    counts: Floats  # They are 0 if the table has none.

    @classmethod
    def parse(cls, block: Block, score_count: int) -> "Phrases":
        """Read a block whose lines each have this many scores."""
        columns = _native.parse_entries(block.data, block.first_line, score_count, False)
        return Phrases(block.data, *columns[:4], columns[5].reshape(-1, 3))

    def __len__(self) -> int:
        return len(self.source)

    @property
    def pair(self) -> Hashes:
        """The hash of each line's two phrases."""
        return self.source * _PAIR_FACTOR + self.target

    def lines(self, rows: Rows, *, keep_numbers: bool = False) -> bytes:
        """Return the lines of the ascending `rows`. To `keep_numbers`, the others become empty."""
        return _native.select_entries(self.text, rows, keep_numbers)

    def rewritten(self, rows: Rows, scores: Floats, invert: bool = False) -> bytes:
        """Return the lines of the ascending `rows` with other scores, and perhaps inverted."""
        return _native.rewrite_entries(self.text, rows, np.ascontiguousarray(scores), invert)

    def _fields(self, rows: Rows) -> Iterator[list[str]]:
        return (f"{line} |||".split(" |||") for line in self.lines(rows).decode().split("\n")[:-1])

    def phrases(self, rows: Rows) -> Iterator[tuple[str, str]]:
        """Yield the source and the target phrase of each of the ascending rows."""
        return ((fields[0], fields[1].strip()) for fields in self._fields(rows))

    def linked_phrases(self, rows: Rows) -> Iterator[tuple[str, str, str]]:
        """Yield both phrases and their links, which are empty if the table has none."""
        return ((row[0], row[1].strip(), row[3].strip()) for row in self._fields(rows))


@dataclass(frozen=True)
class Entries(Phrases):
    """These have their scores too."""

    scores: Floats

    @classmethod
    def parse(cls, block: Block, score_count: int) -> "Entries":
        """Read a block whose lines each have this many scores."""
        columns = _native.parse_entries(block.data, block.first_line, score_count, True)
        scores, counts = columns[4].reshape(-1, score_count), columns[5].reshape(-1, 3)
        return cls(block.data, *columns[:4], counts, scores)


def read_phrases(
    table: PathArg, score_count: int = STANDARD_SCORES, threads: int = 1
) -> Iterator[Phrases]:
    """Stream a text table without its scores, which is quicker."""

    def parse(block: Block) -> Phrases:
        with blame(table):
            return Phrases.parse(block, score_count)

    return ordered_map(parse, table_blocks(table), threads)


def read_entries(
    table: PathArg,
    score_count: int = STANDARD_SCORES,
    threads: int = 1,
    check: _native.ContentCheck | None = None,
    wanted: Callable[[Phrases], Rows] | None = None,
) -> Iterator[Entries]:
    """Stream a text table, or the `wanted` rows of each block.

    With a `check`, the entries that drop a content word are left out.
    """

    def parse(block: Block) -> Entries:
        with blame(table):
            if wanted is not None:
                phrases = Phrases.parse(block, score_count)
                block = block._replace(data=phrases.lines(wanted(phrases), keep_numbers=True))
            if check is not None:
                block = block._replace(data=check.keep(block.data, block.first_line))
            return Entries.parse(block, score_count)

    return ordered_map(parse, table_blocks(table), threads)


def phrase_hashes(texts: Iterable[PathArg], max_length: int) -> Hashes:
    """Return the sorted hashes of all phrases of the texts."""
    blocks = (block.data for text in texts for block in read_blocks(text, "fields"))
    found = [_native.phrase_hashes(block, max_length) for block in blocks]
    return distinct(np.concatenate([np.empty(0, np.uint64), *found]))


def starts_of_runs(hashes: Hashes) -> NDArray[np.bool_]:
    """Return which hashes differ from the one before them."""
    return np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)]


def distinct(hashes: Hashes) -> Hashes:
    """Return the hashes in order, each once."""
    ordered = np.sort(hashes)
    return np.compress(starts_of_runs(ordered), ordered)


def find(keys: Hashes, wanted: Hashes) -> tuple[Rows, Rows]:
    """Return which of `wanted` stand among the sorted `keys`, and their places there."""
    places = _native.find_keys(keys, wanted)
    found = np.flatnonzero(places >= 0)
    return found, places[found]
