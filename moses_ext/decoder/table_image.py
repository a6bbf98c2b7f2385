"""Tables in the embedded decoder's memory-mapped form; `native/tables/table_image.hh` has the layout.

A text table is encoded into a temporary file at each start, without the phrases that the input
does not need. `index_table` keeps the whole image beside the table instead, as `TABLE.index`.
"""

import os
import struct
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

from moses_base.errors import InputError, blame
from moses_base.progress import Progress, log
from moses_base.reader import Block, read_blocks
from moses_base.threads import ordered_map
from moses_base.writer import open_output
from moses_ext.decoder import _native

INDEX_VERSION = 1

_MAGIC = b"mosesext-index\0\0"
_TRAILER = struct.Struct("=3Q2q2QQ16s")
_INDEX_ENTRY_BYTES = 16


class TableFile(NamedTuple):
    """A text table, and what each of its lines holds."""

    path: Path
    scores: int
    has_target: bool = True

    @property
    def index_path(self) -> Path:
        """Where its image is kept."""
        return self.path.with_name(f"{self.path.name}.index")

    def stamp(self) -> tuple[int, ...]:
        """The end of the trailer of an image that is up to date."""
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns, self.scores, self.has_target, INDEX_VERSION


def _encode(
    table: TableFile, phrases: _native.PhraseFilter | None, file: IO[bytes], threads: int
) -> None:
    def encode(block: Block) -> tuple[int, _native.EncodedBlock]:
        data, first_line, lines = block
        return lines, _native.encode_block(data, first_line, *table[1:], phrases)

    stamp = table.stamp()
    index = _native.ImageIndex()
    progress = Progress(f"Reading {table.path.name}", "entries")
    written = read = 0
    with blame(table.path):
        for lines, encoded in ordered_map(encode, read_blocks(table.path, "fields"), threads):
            written += file.write(index.append(encoded))
            progress.advance(lines)
            read += lines
    if not read:  # No error, because filtering a table can leave nothing.
        log.warning("%s is empty", table.path)
    written += file.write(bytes(-written % 8))
    entries = file.write(index.sorted()) // _INDEX_ENTRY_BYTES
    file.write(_TRAILER.pack(written, entries, index.max_source_length, *stamp, _MAGIC))
    file.flush()


def _mapped(table: TableFile, file: IO[bytes]) -> _native.TableImage | None:
    """None if the image is stale, unfinished or of another version."""
    size = file.seek(0, os.SEEK_END) - _TRAILER.size
    if size < 0:
        return None
    file.seek(size)
    runs, entries, longest, *stamp, magic = _TRAILER.unpack(file.read())
    whole = runs % 8 == 0 and runs + entries * _INDEX_ENTRY_BYTES == size
    if magic != _MAGIC or tuple(stamp) != table.stamp() or not whole:
        return None
    return _native.TableImage(file.fileno(), runs, entries, table.scores, longest)


def _from_index(table: TableFile) -> _native.TableImage | None:
    try:
        with table.index_path.open("rb") as file:
            return _mapped(table, file)
    except OSError:
        return None


def index_table(table: TableFile, threads: int) -> None:
    """Write the table's index, unless it is up to date."""
    if _from_index(table) is None:
        with open_output(table.index_path) as file:
            _encode(table, None, file, threads)


def load_table(
    table: TableFile, phrases: Callable[[], _native.PhraseFilter | None], threads: int
) -> _native.TableImage:
    """From the index if there is one, and else from the text, keeping what `phrases()` allows."""
    image = _from_index(table)
    if image is None and table.index_path.is_file() and os.access(table.path.parent, os.W_OK):
        log.info("%s is out of date; indexing the table again", table.index_path)
        index_table(table, threads)
        image = _from_index(table)
    if image is None:
        with tempfile.TemporaryFile(prefix="moses-ext-table-") as file:
            _encode(table, phrases(), file, threads)
            image = _mapped(table, file)
    if image is None:
        raise InputError("changed while it was being read; run the command again", table.path)
    return image
