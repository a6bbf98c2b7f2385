"""Held-out lines are found in a training text however either was cased, escaped or tokenised.

Two lines match if they have the same letters and digits. A line without any matches nothing.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import compress

from moses_base.errors import PathArg
from moses_base.reader import Skipped, read_blocks, read_lines, require_equal_lengths
from moses_base.writer import open_output

# Moses's escapes, also where a tokeniser has split them or escaped them once more.
_ESCAPE = re.compile(rb"&(?: ?(?:amp|apos|quot|lt|gt|bar|bra|ket|# ?\d+) ?;)+")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum() and chr(code) != "\n")
_OTHER_SIGNS = re.compile(r"[^\x00-\x7f](?<!\w)")  # This is quicker than one set with \w.


def line_key(text: str) -> bytes:
    """Return what a line keeps through tokenising, escaping and lowercasing.

    Line ends stay too, so that for speed a whole block can go through at once.
    """
    folded = _OTHER_SIGNS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _ESCAPE.sub(b"", folded.encode()).translate(None, _ASCII_SIGNS)


class HeldOutLines:
    """These are the lines, of any language, that no model may be trained on."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._keys = set(map(line_key, lines)) - {b""}

    @classmethod
    def read(cls, paths: Iterable[PathArg]) -> "HeldOutLines":
        """Return the lines of all these files."""
        return cls(line for path in paths for line in read_lines(path))

    def __or__(self, other: "HeldOutLines") -> "HeldOutLines":
        both = HeldOutLines()
        both._keys = self._keys | other._keys
        return both

    def __contains__(self, line: str) -> bool:
        return line_key(line) in self._keys

    def find(self, sides: Sequence[PathArg]) -> dict[int, list[bytes]]:
        """Return the rows, counted from 0, in which any side is held out, with the keys found.

        A million lines take about two seconds. Faulty lines are left to whoever trains on them.
        """
        found: dict[int, list[bytes]] = {}
        lengths = []
        for side in sides:
            rows = 0
            for block in read_blocks(side, skipped=Skipped(bad_encoding=True)):
                keys = line_key(block.data.decode()).split(b"\n") if self._keys else []
                for row, key in compress(enumerate(keys, rows), map(self._keys.__contains__, keys)):
                    found.setdefault(row, []).append(key)
                rows += block.lines
            lengths.append((side, rows))
        require_equal_lengths(*lengths)
        return found

    def has_any(self, keys: Iterable[bytes]) -> bool:
        """Return whether one of the keys that `find` gave for a row is among these lines."""
        return not self._keys.isdisjoint(keys)


def copy_without(
    text: PathArg, rows: Iterable[int], output: PathArg, skipped: Skipped | None = None
) -> int:
    """Copy a text without these rows, counted from 0, and return the number of lines written."""
    unwanted, written = set(rows), 0
    with open_output(output) as file:
        for block in read_blocks(text, skipped=skipped):
            lines = enumerate(block.data.split(b"\n")[:-1], block.first_line - 1)
            kept = [line + b"\n" for row, line in lines if row not in unwanted]
            file.write(b"".join(kept))
            written += len(kept)
    return written
