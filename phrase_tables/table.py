"""These functions stream a table as lines of text, whatever its format, and in Moses's order."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from moses_base.errors import InputError, PathArg, blame, display_name
from moses_base.progress import Progress, log
from moses_base.reader import Block, read_blocks
from moses_base.streams import CHUNK_BYTES, rereadable, utf8_chunks
from phrase_tables import _native
from phrase_tables.binary.formats import Located, find_binary
from phrase_tables.binary.reading import BinaryTable, phrases_of
from phrase_tables.old_lines import has_links_first, with_plain_spaces, with_scores_first

_SNIFFED_BYTES = 1000


class UnusableTable(InputError):
    """A table cannot be read whole, or it lacks the counts that the job needs."""


def no_counts(line: int) -> UnusableTable:
    """Return the error for a line without its three counts. The C++ code raises it."""
    return UnusableTable(
        "the table has no counts (`||| target source pair` after the links), as is usual once it "
        "is binarised; name the text table that training wrote, or make one from parallel text "
        "with `moses-ext train`",
        line=line,
    )


def _refuse_unknown_binary(table: PathArg) -> None:
    if os.fspath(table) == "-" or not Path(table).is_file():
        return
    head = next(utf8_chunks(table), b"")
    if b"\0" in head and b"|||" not in head.replace(b"\0", b"")[:_SNIFFED_BYTES]:
        raise UnusableTable(
            "the table is binarised, but not in a format that its name shows; give a compact "
            "table the ending .minphr, or name the text table that it was made from",
            table,
        )


def text_blocks(table: PathArg, *, allow_old: bool = True) -> Iterator[Block]:
    """Stream a text table with single spaces. `allow_old` rewrites the formats of before 2011."""
    is_old = None
    for block in map(with_plain_spaces, read_blocks(table)):
        if is_old is None and block.data.strip():
            is_old = allow_old and has_links_first(block)
        yield with_scores_first(block) if is_old else block


def _binary_blocks(table: PathArg, located: Located, texts: Sequence[PathArg]) -> Iterator[Block]:
    try:
        opened = BinaryTable(located, encoding=getattr(table, "encoding", None))
    except InputError as error:
        raise UnusableTable(error.message, error.path) from None
    if opened.lists_entries:
        return opened.entries()
    if texts and not opened.needs_pairs:
        return opened.look_up(phrases_of(texts, opened.longest_phrase))
    raise UnusableTable(
        "the table is binarised in a format that does not store its source phrases; name the text "
        "table that it was made from, or get the entries for some text with `moses-ext table "
        "filter` or with the --input of `table combine`, unless it is a reordering table",
        table,
    )


def table_blocks(
    table: PathArg, *, texts: Sequence[PathArg] = (), allow_old: bool = True
) -> Iterator[Block]:
    """Stream a table of any format as text.

    Compact and probing tables cannot list their entries, so the phrases of `texts` are looked up.
    """
    if located := find_binary(table):
        blocks = _binary_blocks(table, located, texts)
    else:
        _refuse_unknown_binary(table)
        blocks = text_blocks(table, allow_old=allow_old)
    progress = Progress(f"reading {display_name(table)}", "lines")
    for block in blocks:
        yield block
        progress.advance(block.lines)


def score_count(table: PathArg) -> int:
    """Return the number of scores that most of a table's first lines have, or 0 if it is empty."""
    return usual_score_count(next(table_blocks(table), Block(b"", 1, 0)))


def usual_score_count(block: Block) -> int:
    """Return the number of scores that most lines of a block have, or 0 if none has any."""
    rows = (line.split(b"|||") for line in block.data.split(b"\n"))
    counts = Counter(len(fields[2].split()) for fields in rows if len(fields) > 2)
    return counts.most_common(1)[0][0] if counts else 0


def target_words(table: PathArg) -> Counter[str]:
    """Return how often each word stands in a table's target phrases.

    For a binary table, each word of its vocabulary counts once, and source words may be among them.
    """
    if located := find_binary(table):
        return Counter(BinaryTable(located).words())
    counter = _native.WordCounter()
    for block in table_blocks(table):
        counter.add_targets(block.data)
    return Counter(counter.counts())


class SortedTable(NamedTuple):
    """A sorted table has passed a check. Line numbers are the file's only if that was sorted."""

    blocks: Iterator[Block]
    score_count: int
    indicators: set[int]  # The columns in which some line has the score 2.718.
    again: Callable[[], Iterator[Block]]  # It streams the blocks once more.
    is_reordering: bool  # By its content.


@contextmanager
def open_sorted(
    table: PathArg, *, probabilities: bool = False, texts: Sequence[PathArg] = ()
) -> Iterator[SortedTable]:
    """Check a table and stream it in Moses's order. One in another order is sorted in memory."""
    with nullcontext(table) if find_binary(table) else rereadable(table) as path:
        watch = _native.OrderWatch(probabilities)
        with blame(path):
            for block in table_blocks(path, texts=texts):
                watch.add(block.data, block.first_line)
        if watch.score_count == 0:
            raise InputError("the table is empty; check the file", table)

        def in_order() -> Iterator[Block]:
            blocks = table_blocks(path, texts=texts)
            return blocks if watch.sorted else _sorted(blocks, path)

        yield SortedTable(
            in_order(), watch.score_count, watch.indicators, in_order, watch.has_orientations
        )


def _sorted(blocks: Iterator[Block], table: PathArg) -> Iterator[Block]:
    log.info("%s is not in the order of `LC_ALL=C sort`; sorting it in memory", display_name(table))
    text = _native.sort_table(b"".join(block.data for block in blocks))
    start, line = 0, 1
    while start < len(text):
        end = text.find(b"\n", start + CHUNK_BYTES) + 1 or len(text)
        lines = text.count(b"\n", start, end)
        yield Block(text[start:end], line, lines)
        start, line = end, line + lines
