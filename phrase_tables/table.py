"""Reading text tables: telling them from binarised ones, and getting them in Moses's order."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from moses_base.errors import InputError, PathArg, blame, display_name
from moses_base.progress import Progress, log
from moses_base.reader import Block, read_blocks
from moses_base.streams import CHUNK_BYTES, rereadable, utf8_chunks
from phrase_tables import _native

# Moses's compact and old binary tables. A moses.ini names them without these endings.
_BINARY_ENDINGS = (".minphr", ".minlexr", ".binphr.idx", ".binlexr.idx")


class UnusableTable(InputError):
    """A table that is binarised, or that lacks the counts that the job needs."""


def no_counts(line: int) -> UnusableTable:
    """The error for a line without its three counts. The C++ code raises it."""
    return UnusableTable(
        "the table has no counts (`||| target source pair` after the links); name the text table "
        "that training wrote, or make one from parallel text with `moses-ext train`",
        line=line,
    )


def _is_binarised(table: PathArg) -> bool:
    path = Path(table)
    if os.fspath(table) == "-":
        return False
    if not path.exists():
        return any(Path(f"{path}{ending}").exists() for ending in _BINARY_ENDINGS)
    if path.is_dir():
        return any((path / name).exists() for name in ("probing_hash.dat", "Source.dat"))
    if not path.is_file():
        return False
    head = next(utf8_chunks(table), b"")
    binary = b"\0" in head and b"|||" not in head.replace(b"\0", b"")[:1000]
    return binary or path.name.endswith(_BINARY_ENDINGS)


def _require_text(table: PathArg) -> None:
    if _is_binarised(table):
        raise UnusableTable(
            "the table is binarised; name the text table that it was made from, "
            "or make one from parallel text with `moses-ext train`",
            table,
        )


def table_blocks(table: PathArg) -> Iterator[Block]:
    """Stream a text table."""
    _require_text(table)
    progress = Progress(f"reading {display_name(table)}", "lines")
    for block in read_blocks(table, "fields"):
        yield block
        progress.advance(block.lines)


class SortedTable(NamedTuple):
    """A checked table. Line numbers are those of the file only if it was sorted already."""

    blocks: Iterator[Block]
    score_count: int


@contextmanager
def open_sorted(table: PathArg, *, probabilities: bool = False) -> Iterator[SortedTable]:
    """Check a table and stream it in Moses's order. One in another order is sorted in memory."""
    _require_text(table)
    with rereadable(table) as path:
        watch = _native.OrderWatch(probabilities)
        with blame(path):
            for block in table_blocks(path):
                watch.add(block.data, block.first_line)
        if watch.score_count == 0:
            raise InputError("the table is empty; check the file", table)
        yield SortedTable(table_blocks(path) if watch.sorted else _sorted(path), watch.score_count)


def _sorted(table: PathArg) -> Iterator[Block]:
    log.info("%s is not in the order of `LC_ALL=C sort`; sorting it in memory", display_name(table))
    text = _native.sort_table(b"".join(block.data for block in table_blocks(table)))
    start, line = 0, 1
    while start < len(text):
        end = text.find(b"\n", start + CHUNK_BYTES) + 1 or len(text)
        lines = text.count(b"\n", start, end)
        yield Block(text[start:end], line, lines)
        start, line = end, line + lines
