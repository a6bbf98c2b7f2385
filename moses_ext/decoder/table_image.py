"""These functions put tables into the embedded decoder's memory-mapped form.

A text table is encoded into a temporary file at each start, without the phrases that the input
does not need. `index_table` keeps the whole image beside the table instead, as `TABLE.index`,
or in the user's cache. `native/tables/table_image.hh` has the layout.
"""

import os
import re
import shutil
import struct
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

from moses_base.checksums import remembered_checksum
from moses_base.errors import InputError, blame
from moses_base.progress import Progress, log
from moses_base.reader import Block
from moses_base.threads import ordered_map
from moses_base.writer import open_output
from moses_ext.decoder import _native
from moses_ext.decoder.index_cache import cached_index, find_cached
from phrase_tables.table import text_blocks

INDEX_VERSION = 3
_BY_DATE = 2  # Up to this version an image knows its table by the date, so no copy of it fits.
_WITHOUT_CHECKSUMS = 1  # This is the version of older indexes, and of temporary images.

_MAGIC = b"mosesext-index\0\0"
_LAYOUT = struct.Struct("=3Q2q2QQ16s")
_INDEX_ENTRY_BYTES = 16
_CHECKSUM_BYTES = 8
_HAS_TARGET, _HAS_PREFIXES = 1, 2


class _Trailer(NamedTuple):
    """The trailer ends an image. From version 2 on, a checksum of it stands before it."""

    runs_bytes: int
    index_size: int
    longest_source: int
    table_bytes: int
    table_mark: int
    scores: int
    form: int
    version: int
    magic: bytes = _MAGIC

    @property
    def content_bytes(self) -> int:
        """The size of the runs and the index."""
        return self.runs_bytes + self.index_size * _INDEX_ENTRY_BYTES

    @property
    def checksums(self) -> int:
        """The number of pages with a checksum."""
        pages = -(-self.content_bytes // _native.PAGE_BYTES)
        return 0 if self.version == _WITHOUT_CHECKSUMS else pages

    def packed(self) -> bytes:
        """Return the trailer as it stands in the file."""
        data = _LAYOUT.pack(*self)
        if self.version == _WITHOUT_CHECKSUMS:
            return data
        return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES, "little") + data


class TableFile(NamedTuple):
    """A table file is a text table, with what each of its lines holds."""

    path: Path
    scores: int
    source_factors: tuple[int, ...] = (0,)
    target_factors: int = 1  # A reordering table may have no target.
    delimiter: str = "|"
    with_prefixes: bool = False  # Lattices need to know which phrases start longer ones.
    filterable: bool = True
    is_word_list: bool = False  # The lines of a generation table have no ||| between their fields.

    @property
    def index_path(self) -> Path:
        """Where its image is kept."""
        return self.path.with_name(f"{self.path.name}.index")

    @property
    def form(self) -> int:
        """The number that tells an index how the lines were read. A usual table has 1."""
        further_factors = len(self.source_factors) - 1, max(self.target_factors - 1, 0)
        flags = _HAS_TARGET if self.target_factors else 0
        if self.with_prefixes:
            flags |= _HAS_PREFIXES
        return int.from_bytes(bytes([flags, *further_factors, self.is_word_list]), "little")


def _as_table_lines(block: Block, scores: int) -> bytes:
    """Return the lines of a generation table as those of a phrase table."""
    # As in Moses, further scores are ignored.
    line = re.compile(rb"^(\S+) (\S+)((?: \S+){0,%d}).*" % scores, re.MULTILINE)
    if found := re.search(rb"^\S+$", block.data, re.MULTILINE):
        number = block.first_line + block.data.count(b"\n", 0, found.start())
        raise InputError("expected a word, its further factors, and their scores", line=number)
    return line.sub(rb"\1 ||| \2 |||\3", block.data)


def _table_version(table: TableFile, version: int) -> tuple[int, int]:
    """Return the table's size, and the mark by which an image of this version knows it."""
    status = table.path.stat()
    if version <= _BY_DATE:
        return status.st_size, status.st_mtime_ns
    digest = bytes.fromhex(remembered_checksum(table.path))
    return status.st_size, int.from_bytes(digest[:_CHECKSUM_BYTES], signed=True)


def _encode(
    table: TableFile,
    phrases: _native.PhraseFilter | None,
    file: IO[bytes],
    version: int,
    threads: int,
) -> None:
    factors = len(table.source_factors), table.target_factors
    form = _native.TableFormat(table.scores, *factors, table.delimiter, table.with_prefixes)

    def encode(block: Block) -> tuple[int, _native.EncodedBlock]:
        data = _as_table_lines(block, table.scores) if table.is_word_list else block.data
        return block.lines, _native.encode_block(data, block.first_line, form, phrases)

    stamp = *_table_version(table, version), table.scores, table.form
    builder = _native.ImageBuilder(with_checksums=version != _WITHOUT_CHECKSUMS)
    progress = Progress(f"Reading {table.path.name}", "entries")
    lines_read = 0
    with blame(table.path):
        blocks = text_blocks(table.path, allow_old=not table.is_word_list)
        for lines, encoded in ordered_map(encode, blocks, threads):
            file.write(builder.append(encoded))
            progress.advance(lines)
            lines_read += lines
    if not lines_read:  # This is no error, because filtering a table can leave nothing.
        log.warning("%s is empty", table.path)
    file.write(builder.finish())
    file.write(_Trailer(*builder.sizes(), *stamp, version).packed())
    file.flush()


def _read_trailer(table: TableFile, file: IO[bytes]) -> _Trailer | None:
    """Return None if the image is stale, unfinished, or of an unknown version."""
    size = file.seek(0, os.SEEK_END)
    if size < _LAYOUT.size:
        return None
    file.seek(max(0, size - _LAYOUT.size - _CHECKSUM_BYTES))
    end = file.read()
    trailer = _Trailer(*_LAYOUT.unpack(end[-_LAYOUT.size :]))
    packed = trailer.packed()
    is_whole = (
        trailer.magic == _MAGIC
        and trailer.version in (_WITHOUT_CHECKSUMS, _BY_DATE, INDEX_VERSION)
        and end.endswith(packed)
        and trailer.runs_bytes % _CHECKSUM_BYTES == 0
        and trailer.content_bytes + trailer.checksums * _CHECKSUM_BYTES + len(packed) == size
    )
    is_usable = (
        is_whole
        and trailer.scores == table.scores
        and trailer.form in (table.form, table.form | _HAS_PREFIXES)
        and (trailer.table_bytes, trailer.table_mark) == _table_version(table, trailer.version)
    )
    return trailer if is_usable else None


def _mapped(table: TableFile, file: IO[bytes], name: bytes = b"") -> _native.TableImage | None:
    trailer = _read_trailer(table, file)
    if trailer is None:
        return None
    sizes = trailer.runs_bytes, trailer.index_size, trailer.checksums
    shape = _native.ImageShape(*sizes, table.scores, trailer.longest_source)
    return _native.TableImage(file.fileno(), shape, name)


def _opened(table: TableFile, index: Path) -> _native.TableImage | None:
    try:
        with index.open("rb") as file:
            return _mapped(table, file, os.fsencode(index))
    except OSError:
        return None


def _form_name(table: TableFile) -> str:
    return f"{table.scores}-{table.form}"


def find_index(table: TableFile) -> Path | None:
    """Return the table's index, from beside it or from the user's cache."""
    if _opened(table, table.index_path):
        return table.index_path
    cached = find_cached(table.path, _form_name(table))
    return cached if cached and _opened(table, cached) else None


def index_table(
    table: TableFile, threads: int, *, in_cache: bool = False, original: Path | None = None
) -> Path:
    """Give the table a whole index, and return that. It may be a copy of an `original`'s."""
    index = cached_index(table.path, _form_name(table)) if in_cache else table.index_path
    if original and (found := find_index(table._replace(path=original))):
        shutil.copyfile(found, index)
    image = _opened(table, index)
    if image is None or not image.is_whole():
        with open_output(index) as file:
            _encode(table, None, file, INDEX_VERSION, threads)
    return index


def load_table(
    table: TableFile, phrases: Callable[[], _native.PhraseFilter | None], threads: int
) -> _native.TableImage:
    """Return the table's index if it has one, and else what `phrases()` allows of its text."""
    index = find_index(table)
    if index is None and table.index_path.is_file() and os.access(table.path.parent, os.W_OK):
        log.info("%s is out of date; indexing the table again", table.index_path)
        index = index_table(table, threads)
    image = _opened(table, index) if index else None
    if image is None:
        with tempfile.TemporaryFile(prefix="moses-ext-table-") as file:
            _encode(table, phrases(), file, _WITHOUT_CHECKSUMS, threads)
            image = _mapped(table, file)
    if image is None:
        raise InputError("changed while it was being read; run the command again", table.path)
    return image


class GrowingTable:
    """A growing table has the entries of some text files, to which more are added while in use."""

    def __init__(self) -> None:
        self._parts: list[Path] = []
        self._loaded: dict[TableFile, _native.GrowingTable] = {}

    def add(self, part: Path) -> None:
        """Add the entries of a file."""
        images = [_part_image(table, part) for table in self._loaded]
        for loaded, image in zip(self._loaded.values(), images, strict=True):
            loaded.add(image)
        self._parts.append(part)

    def load(self, table: TableFile) -> _native.GrowingTable:
        """Return the native table, for lines that hold what those of `table` do."""
        if table not in self._loaded:
            loaded = _native.GrowingTable()
            for part in self._parts:
                loaded.add(_part_image(table, part))
            self._loaded[table] = loaded
        return self._loaded[table]


def _part_image(table: TableFile, part: Path) -> _native.TableImage:
    return load_table(table._replace(path=part), lambda: None, 1)
