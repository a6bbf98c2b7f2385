"""A `BinaryTable` gives the entries of one of Moses's binary tables as blocks of a text table."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence

from moses_base.errors import InputError, PathArg, blame
from moses_base.job_files import note_input
from moses_base.reader import Block, read_lines
from moses_base.streams import CHUNK_BYTES
from moses_base.threads import ordered_map
from phrase_tables.binary.formats import Located, Reading
from phrase_tables.old_lines import with_plain_spaces

LONGEST_PHRASE = 20  # Moses looks up no longer phrases, unless it is told to.

_KEYS_PER_TASK = 20_000
_WHOLE = Reading()


def phrases_in(words: Sequence[str], longest: int) -> Iterator[str]:
    """Yield every run of up to `longest` words."""
    for start in range(len(words)):
        for end in range(start + 1, min(len(words), start + longest) + 1):
            yield " ".join(words[start:end])


def phrases_of(texts: Iterable[PathArg], longest: int) -> set[str]:
    """Return the phrases of some tokenised texts."""
    lines = (line for text in texts for line in read_lines(text, "tokens") if line)
    longest = min(longest, LONGEST_PHRASE)
    return {phrase for line in lines for phrase in phrases_in(line.split(" "), longest)}


class BinaryTable:
    """A table is mapped into memory. `encoding` is that of its words if they are not UTF-8."""

    def __init__(
        self, located: Located, reading: Reading = _WHOLE, encoding: str | None = None
    ) -> None:
        self._name, self._encoding = located.name, encoding
        for pattern in ("", ".*", "/*"):
            for file in glob.glob(glob.escape(located.name) + pattern):  # noqa: PTH207
                note_input(file)
        with blame(located.name):
            self._table = located.format.open(os.fsencode(located.name), reading)
        self.needs_pairs = located.format.needs_pairs
        self.lists_entries = self._table.parts() > 0
        self.longest_phrase = self._table.longest_phrase()

    def entries(self) -> Iterator[Block]:
        """Yield all entries of a table that `lists_entries`."""
        return self._blocks(map(self._table.list, range(self._table.parts())))

    def words(self) -> list[str]:
        """Return the target words of a phrase table, and perhaps other words."""
        with blame(self._name):
            return self._as_utf8(self._table.list_words()).decode().split()

    def look_up(self, keys: Iterable[str], threads: int = 1) -> Iterator[Block]:
        """Yield the entries of some source phrases, or of pairs such as `a b ||| x y`."""
        spellings = list(dict.fromkeys(map(str.encode, keys)))
        if self._encoding is not None:
            others = (_respelt(key, self._encoding) for key in spellings)
            spellings = list(dict.fromkeys([*spellings, *others]))
        if not self.needs_pairs:
            # In this order the lines come sorted, and a phrase stands near its beginnings.
            spellings.sort(key=lambda key: key + b" |||")
        starts = range(0, len(spellings), _KEYS_PER_TASK)
        tasks = (b"\n".join(spellings[start : start + _KEYS_PER_TASK]) for start in starts)
        return self._blocks(ordered_map(self._table.find, tasks, threads))

    def _blocks(self, pieces: Iterator[bytes]) -> Iterator[Block]:
        first_line = 1
        with blame(self._name):
            for data in _joined(pieces):
                lines = data.count(b"\n")
                yield with_plain_spaces(Block(self._as_utf8(data), first_line, lines))
                first_line += lines

    def _as_utf8(self, data: bytes) -> bytes:
        try:
            data.decode()
        except UnicodeDecodeError:
            if self._encoding is None:
                raise InputError(
                    "the binarised table has words that are not UTF-8, or is damaged; name its "
                    "encoding with --encoding (cp1252 for Windows or Latin-1 text)"
                ) from None
            return data.decode(self._encoding, "replace").encode()
        return data


def _respelt(key: bytes, encoding: str) -> bytes:
    """Return a key in another encoding, or unchanged if that lacks one of its characters."""
    try:
        return key.decode().encode(encoding)
    except UnicodeEncodeError:
        return key


def _joined(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Join small pieces into blocks of the usual size."""
    block = bytearray()
    for piece in pieces:
        block += piece
        if len(block) >= CHUNK_BYTES:
            yield bytes(block)
            block.clear()
    if block:
        yield bytes(block)
