"""These functions rewrite the ARPA files of other toolkits in the strict form that KenLM reads.

SRILM, IRSTLM, MITLM and others differ in white space, in the text around the model, and in what
they round. A rewritten file keeps its line numbers, but for the blank line after the header.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from moses_base.errors import InputError, PathArg, blame
from moses_base.reader import read_blocks
from moses_base.streams import CHUNK_BYTES

COUNT = re.compile(rb"ngram\s+(\d{1,2})\s*=\s*(\d{1,18})")

_SECTION = re.compile(rb"\\(\d)-grams:")
_TIDY_START = re.compile(
    rb"(#[^\n]*\n|\n)*\\data\\\n(ngram \d=\d+\n)+\n+\\1-grams:\n\S+\t\S+(\t\S+)?\n"
)
# The last entry has no backoff, or the section is empty, and nothing follows the end mark.
_TIDY_END = re.compile(rb"\n([^\t\n]+\t[^\t\n]+|\\\d-grams:)\n+\\end\\\n+\Z")
_END_BYTES = 1 << 12
_POSITIVE = re.compile(rb"\+?0*\.?0*[1-9]")
# IRSTLM's rounding leaves log probabilities just above 0. A greater one is no probability.
_LARGEST_ROUNDING_ERROR = 0.01


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    """Yield a file's bytes in blocks of whole lines."""
    while block := file.read(CHUNK_BYTES) + file.readline(CHUNK_BYTES):
        yield block


def is_tidy(path: Path) -> bool:
    """Return whether KenLM can read the ARPA file as it is."""
    with path.open("rb") as file:
        if not _TIDY_START.match(file.read(CHUNK_BYTES)):
            return False
        file.seek(max(0, path.stat().st_size - _END_BYTES))
        if not _TIDY_END.search(file.read()):
            return False
        file.seek(0)
        return not any(map(_needs_repair, blocks_of(file)))


def _needs_repair(block: bytes) -> bool:
    """Return whether a line ends in white space or starts with a number above 0."""
    if b"\r" in block or not block.endswith(b"\n"):
        return True
    import numpy as np  # A decoder with a binary model starts without it.

    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == ord("\n"))
    if np.isin(data[ends - 1], list(b" \t")).any():
        return True
    starts = np.concatenate([[0], ends[:-1] + 1])
    unsigned = starts[data[starts] != ord("-")]
    return any(_POSITIVE.match(block, start) for start in unsigned.tolist())


class Tidier:
    """A tidier rewrites one ARPA file, whose longest n-grams have `top_order` words."""

    def __init__(self, top_order: int) -> None:
        self._top_order = top_order
        self._order: int | None = None  # None before the header, and 0 within it.
        self._has_ended = False
        self._header_is_closed = False
        self.added_lines = 0

    def rewrite(self, path: PathArg) -> Iterator[bytes]:
        """Yield the tidy text in blocks."""
        for block in read_blocks(path):
            if self._is_tidy_block(block.data, block.lines):
                yield block.data
                continue
            lines: list[bytes] = []
            try:
                for line in block.data.split(b"\n")[:-1]:
                    lines.append(self._tidy_line(line.split()))
            except InputError:
                with blame(path, block.first_line + len(lines)):
                    raise
            yield b"\n".join([*lines, b""])
        if not self._has_ended:
            raise InputError(
                "the file ends too early, without \\end\\; copy or build the model again", path
            )

    def _is_tidy_block(self, data: bytes, lines: int) -> bool:
        """Return whether a block holds entries alone, in the form that KenLM writes them."""
        if not self._order or self._has_ended or b"\n\\" in data or data.startswith(b"\\"):
            return False
        tabs = data.count(b"\t")
        has_right_tabs = tabs == lines if self._order == self._top_order else tabs >= lines
        return has_right_tabs and not _needs_repair(data)

    def _tidy_line(self, fields: list[bytes]) -> bytes:
        text = b" ".join(fields)
        if text == b"\\data\\":
            if self._order is not None:
                raise InputError("a second model starts here; give each model its own file")
            self._order = 0
        elif self._order is None:
            return b"#"
        elif self._has_ended:
            return b""
        elif section := _SECTION.fullmatch(text):
            self._order = int(section[1])
            if not self._header_is_closed:
                self._header_is_closed, self.added_lines = True, 1
                return b"\n" + text
        elif text == b"\\end\\":
            self._has_ended = True
        elif self._order and len(fields) > self._order:
            return self._tidy_entry(fields, self._order)
        elif count := COUNT.fullmatch(text):
            return b"ngram %b=%b" % count.groups()
        elif not text:
            self._header_is_closed = True
        return text

    def _tidy_entry(self, fields: list[bytes], order: int) -> bytes:
        probability, words, backoff = fields[0], fields[1 : order + 1], fields[order + 1 :]
        if _POSITIVE.match(probability) and (value := _number(probability)) is not None:
            if value > _LARGEST_ROUNDING_ERROR:
                raise InputError(f"the log probability {value} is above 0; build the model again")
            probability = b"0"
        if order == self._top_order and len(backoff) == 1 and _number(backoff[0]) is not None:
            backoff = []  # No n-gram is longer, so it is never used.
        return b"\t".join([probability, b" ".join(words), *backoff])


def _number(field: bytes) -> float | None:
    try:
        return float(field)
    except ValueError:
        return None
