"""These functions open inputs as bytes, and handle standard input, compression and encodings."""

import bz2
import codecs
import io
import lzma
import os
import re
import shutil
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import webencodings
from isal import igzip, isal_zlib

from moses_base.errors import InputError, PathArg, display_name
from moses_base.job_files import note_input
from moses_base.scratch import scratch_folder

CHUNK_BYTES = 1 << 20
HEAD_BYTES = 1 << 16  # This much of a file's start may be looked at to tell its format.
MAX_WHOLE_CHARACTERS = 100_000_000
COMPRESSED_ENDINGS = (".gz", ".bz2", ".xz")

_MAGIC_BYTES = 10
_BOM_BYTES = 3
_UNPACKERS: list[tuple[bytes, Callable[[Any], Any]]] = [
    (rb"\x1f\x8b", lambda file: igzip.IGzipFile(fileobj=file, mode="rb")),
    (rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", bz2.BZ2File),
    (rb"\xfd7zXZ\x00", lzma.LZMAFile),
]
_UNPACK_ERRORS = (EOFError, OSError, lzma.LZMAError, cast(type[Exception], isal_zlib.error))
_REFUSED = {b"PK\x03\x04": "a zip archive", b"\x28\xb5\x2f\xfd": "compressed with zstd"}
_UNDECODABLE = "moses-ext-nul"
# A declaration that could be read as ASCII is not in UTF-16, whatever it says.
_READ_AS_UTF8 = ("utf", "ucs", "unicode", "ascii", "us-ascii")
ENCODING_REMEDY = (
    "save the file as UTF-8, as `iconv -f cp1252 -t utf-8` does with Windows or Latin-1 text. For "
    "a corpus or other input text, --encoding or the config's `encoding` can name another"
)


@dataclass(frozen=True)
class TextFile:
    """This is a path with its encoding. It can stand wherever a text file is read."""

    path: PathArg
    encoding: str | None = None
    label: str | None = None  # What messages call it, if not by its path.

    def __fspath__(self) -> str:
        return os.fspath(self.path)


class _Rewound(io.RawIOBase):
    """This stream has read ahead until its `head` was enough, and starts from its beginning."""

    def __init__(self, stream: Any, is_enough: Callable[[bytes], bool]) -> None:
        self._stream = stream
        self.head = b""
        while len(self.head) < HEAD_BYTES and not is_enough(self.head):
            if not (more := stream.read1(HEAD_BYTES)):
                break
            self.head += more

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self.head:
            return cast(int, self._stream.readinto1(buffer))
        data, self.head = self.head[: len(buffer)], self.head[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


@dataclass(frozen=True, kw_only=True)
class _OpenPipe(TextFile):
    stream: BinaryIO


def is_file(path: PathArg) -> bool:
    """Return whether an input is a regular file. Any other can be read only once."""
    return os.fspath(path) != "-" and Path(path).is_file()


def _open_raw(path: PathArg, stack: ExitStack) -> BinaryIO:
    if isinstance(path, _OpenPipe):
        return path.stream
    note_input(path)
    if os.fspath(path) == "-":
        return sys.stdin.buffer
    try:
        return stack.enter_context(Path(path).open("rb"))
    except FileNotFoundError:
        raise InputError("no such file; check the path", path) from None
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}); check the path", path) from None


@contextmanager
def open_bytes(path: PathArg) -> Iterator[io.BufferedReader]:
    """Open a file, or `-`, and unpack it if its content is gzip, bzip2 or xz."""
    with ExitStack() as stack:
        # A pipe must be answered line by line, so this never waits for more than one.
        raw = _Rewound(_open_raw(path, stack), lambda it: len(it) >= _MAGIC_BYTES or b"\n" in it)
        for magic, kind in _REFUSED.items():
            if raw.head.startswith(magic):
                raise InputError(f"is {kind}; unpack it, or use gzip, bzip2 or xz", path)
        unpack = next((call for magic, call in _UNPACKERS if re.match(magic, raw.head)), None)
        if unpack is None:
            yield io.BufferedReader(raw)
            return
        unpacked = stack.enter_context(unpack(io.BufferedReader(raw)))
        yield io.BufferedReader(_Unpacking(unpacked, path))


class _Unpacking(io.RawIOBase):
    """This stream turns a decompressor's errors into ours, and leaves its reader's errors alone."""

    def __init__(self, stream: Any, path: PathArg) -> None:
        self._stream = stream
        self._path = path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return cast(int, self._stream.readinto(buffer))
        except _UNPACK_ERRORS as error:
            raise InputError(
                f"the compressed data is cut off or damaged ({error}); get the file again",
                self._path,
            ) from None


def _codec(path: PathArg, head: bytes) -> codecs.CodecInfo:
    """Return the codec of a file that starts so. A BOM outranks the stated encoding."""
    name = getattr(path, "encoding", None) or "utf-8"
    try:
        "".encode(name)
    except LookupError:
        raise InputError(f"unknown encoding '{name}'; try utf-8, cp1252 or latin-1", path) from None
    stated = webencodings.Encoding(name, codecs.lookup(name))
    return webencodings.decode(head[:_BOM_BYTES], stated, "ignore")[1].codec_info


# Undecodable bytes become NUL, which is then reported with its line.
codecs.register_error(_UNDECODABLE, lambda error: ("\0", cast(UnicodeDecodeError, error).end))


def as_declared(path: PathArg, label: str | None) -> PathArg:
    """Return a file with the encoding that it declares, unless the user has stated one.

    A label means what it means to a browser, so Latin-1 has the quotes and the € of Windows.
    """
    if not label or label.lower().startswith(_READ_AS_UTF8) or getattr(path, "encoding", None):
        return path
    known = webencodings.lookup(label)
    return TextFile(path, known.codec_info.name if known else label, display_name(path))


def _recoded(path: PathArg) -> Iterator[tuple[str, bytes]]:
    """Yield pieces of the text in UTF-8, each with the encoding that it had."""
    with open_bytes(path) as stream:
        first = stream.read1(CHUNK_BYTES)
        chunks: Iterator[bytes] = chain([first], iter(lambda: stream.read1(CHUNK_BYTES), b""))
        if (encoding := _codec(path, first).name) != "utf-8":
            chunks = map(str.encode, codecs.iterdecode(chunks, encoding, _UNDECODABLE))
        try:
            yield from ((encoding, chunk) for chunk in chunks)
        except UnicodeError as error:
            raise InputError(f"cannot be decoded ({error}); check its encoding", path) from None


def utf8_chunks(path: PathArg) -> Iterator[bytes]:
    """Yield the text in pieces of any size, as soon as they arrive. They are not yet validated."""
    return (chunk for _, chunk in _recoded(path))


def text_chunks(path: PathArg) -> Iterator[tuple[str, str]]:
    """Yield the valid text in pieces, with its BOM and its line ends, each after its encoding."""
    line, decoder = 1, codecs.getincrementaldecoder("utf-8")(_UNDECODABLE)
    for encoding, chunk in chain(_recoded(path), [("", b"")]):
        text = decoder.decode(chunk, final=not encoding)
        if (bad := text.find("\0")) >= 0:
            problem = f"holds a NUL or a byte that does not fit its encoding; {ENCODING_REMEDY}"
            raise InputError(problem, path, line + text.count("\n", 0, bad))
        line += text.count("\n")
        yield from [(encoding, text)] if text else []


def head_of(path: PathArg) -> str:
    """Return the start of a file that can be read again, for telling its format."""
    with open_bytes(path) as stream:
        head = stream.read(HEAD_BYTES)
    return head.decode(_codec(path, head).name, "replace").replace("\ufeff", "")


class WholeText(NamedTuple):
    """This is all the text of a file, and how it was stored."""

    text: str
    encoding: str
    bom: str

    @classmethod
    def of(cls, data: bytes) -> "WholeText":
        """Decode UTF-8, or what a BOM states."""
        text, encoding = webencodings.decode(data, webencodings.UTF8, "strict")
        bom = "\ufeff" if data.startswith(encoding.codec_info.encode("\ufeff")[0]) else ""
        return cls(text, encoding.codec_info.name, bom)

    def stored_alike(self, text: str) -> bytes:
        """Return another text as the bytes of such a file. What they cannot hold is `&#…;`."""
        return (self.bom + text).encode(self.encoding, "xmlcharrefreplace")


def read_whole(path: PathArg) -> WholeText:
    """Read all of a file. Its line ends stay as they are."""
    chunks, size, encoding = [], 0, "utf-8"
    for encoding, chunk in text_chunks(path):  # noqa: B007
        chunks.append(chunk)
        if (size := size + len(chunk)) > MAX_WHOLE_CHARACTERS:
            raise InputError(f"has more than {MAX_WHOLE_CHARACTERS:,} characters; split it", path)
    text = "".join(chunks)
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    return WholeText(text.removeprefix(bom), encoding, bom)


@contextmanager
def looked_into(
    pipe: PathArg, is_enough: Callable[[bytes], bool]
) -> Iterator[tuple[PathArg, bytes]]:
    """Give a path that reads a pipe from its beginning, and the first bytes of that pipe."""
    with ExitStack() as stack:
        raw = _Rewound(_open_raw(pipe, stack), is_enough)
        encoding, stream = getattr(pipe, "encoding", None), io.BufferedReader(raw)
        yield _OpenPipe(pipe, encoding, display_name(pipe), stream=stream), raw.head


@contextmanager
def rereadable(path: PathArg) -> Iterator[PathArg]:
    """Give a path that can be read many times. Standard input and pipes are copied to a file."""
    if is_file(path):
        yield path
        return
    with ExitStack() as stack:
        copy = stack.enter_context((stack.enter_context(scratch_folder()) / "copy").open("wb"))
        shutil.copyfileobj(_open_raw(path, stack), copy)
        copy.flush()
        yield TextFile(copy.name, getattr(path, "encoding", None), display_name(path))


def is_file_of_size(path: PathArg, sizes: range) -> bool:
    """Return whether an input is a regular file, and not a pipe, with one of these sizes."""
    try:
        status = os.fstat(0) if os.fspath(path) == "-" else Path(path).stat()
    except OSError:
        return True  # The reader will say what is wrong, before any model is loaded.
    return stat.S_ISREG(status.st_mode) and status.st_size in sizes
