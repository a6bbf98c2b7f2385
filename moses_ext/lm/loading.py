"""Getting a language model, however it was saved, into a file that KenLM can load."""

import re
import shutil
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from moses_base.errors import InputError, PathArg
from moses_base.reader import read_blocks
from moses_base.scratch import scratch_folder
from moses_base.streams import CHUNK_BYTES, open_bytes, rereadable
from moses_ext.lm.settings import MAX_ORDER

_BINARY_MAGIC = b"mmap lm http://kheafield.com/code"
_BINARY_ORDER_OFFSET = 88  # The size of KenLM's `Sanity` header.
_HEADER_BYTES = 1 << 16
_SHORTEST_ENTRY = len(b"0\ta\n")

_COUNT = re.compile(rb"ngram\s+(\d)\s*=\s*(\d{1,18})")
_SECTION = re.compile(rb"\\(\d)-grams:")
_TIDY_START = re.compile(
    rb"(#[^\n]*\n|\n)*\\data\\\n(ngram \d=\d+\n)+\n+\\1-grams:\n\S+\t\S+(\t\S+)?\n"
)


def is_binary(path: PathArg) -> bool:
    """Whether the model is in one of KenLM's binary formats, rather than ARPA text."""
    with open_bytes(path) as stream:
        return stream.read(len(_BINARY_MAGIC)) == _BINARY_MAGIC


def model_order(path: PathArg) -> int:
    """The length of the model's longest n-grams, from its header."""
    if not is_binary(path):
        return len(arpa_counts(path))
    with open_bytes(path) as stream:
        order = stream.read(_BINARY_ORDER_OFFSET + 1)[_BINARY_ORDER_OFFSET:]
    if not order:
        raise InputError("the binary language model is cut off; build it again", path)
    return order[0]


@contextmanager
def loadable(path: PathArg) -> Iterator[Path]:
    """The model itself if KenLM can load it, or else a temporary copy that it can.

    A copy keeps the line numbers, so load it under `blame(path)`.
    """
    with rereadable(path) as source:
        binary = is_binary(source)
        counts = [] if binary else arpa_counts(source)
        if not 2 <= (order := model_order(source)) <= MAX_ORDER:
            raise InputError(f"has order {order}; KenLM loads orders 2 to {MAX_ORDER}", source)
        with _tidy_file(source, binary) as tidy:
            # KenLM allocates what the header asks for before it reads a single entry.
            if sum(counts) * _SHORTEST_ENTRY > tidy.stat().st_size:
                raise InputError(
                    f"the header promises {sum(counts):,} n-grams, but the file is too short for "
                    "them; it may be cut off",
                    source,
                )
            yield tidy


@contextmanager
def _tidy_file(source: PathArg, binary: bool) -> Iterator[Path]:
    if _is_tidy(Path(source)):
        yield Path(source)
        return
    with scratch_folder() as folder, (folder / "model").open("wb") as copy:
        if binary:
            with open_bytes(source) as stream:
                shutil.copyfileobj(stream, copy)
        else:
            copy.writelines(_tidy_arpa(source))
        copy.flush()
        yield Path(copy.name)


def arpa_counts(path: PathArg) -> list[int]:
    """The number of n-grams of each order, as the header states them."""
    head = b""
    with closing(_raw_blocks(path)) as blocks:
        for block in blocks:
            head += block
            if len(head) > _HEADER_BYTES:
                break
    lines = [line.strip() for line in head[:_HEADER_BYTES].split(b"\n")]
    if b"\\data\\" not in lines or lines[0] == b"iARPA":
        raise InputError(
            "is neither an ARPA file nor a KenLM binary; make one with `moses-ext lm train`", path
        )
    counts: list[int] = []
    start = lines.index(b"\\data\\") + 1
    for number, line in enumerate(lines[start:], start + 1):
        found = _COUNT.fullmatch(line)
        if found and int(found[1]) == len(counts) + 1:
            counts.append(int(found[2]))
        elif counts and not line.startswith(b"ngram"):
            break
        else:
            raise InputError(f"expected 'ngram {len(counts) + 1}=COUNT' here", path, number)
    return counts


def _raw_blocks(path: PathArg) -> Generator[bytes, None, None]:
    return (block.data for block in read_blocks(path))


def _is_tidy(path: Path) -> bool:
    """Whether the file is a binary, or starts as KenLM's do and ends all its lines cleanly."""
    with path.open("rb") as file:
        block = file.read(CHUNK_BYTES) + file.readline()
        if block.startswith(_BINARY_MAGIC):
            return True
        if not _TIDY_START.match(block):
            return False
        while block:
            if b"\r" in block or _has_loose_ends(block):
                return False
            block = file.read(CHUNK_BYTES) + file.readline()
    return True


def _has_loose_ends(block: bytes) -> bool:
    """Whether a line ends in white space, or the last one has no end."""
    data = np.frombuffer(block, np.uint8)
    before_ends = data[:-1][data[1:] == ord("\n")]
    return not block.endswith(b"\n") or bool(np.isin(before_ends, list(b" \t")).any())


def _tidy_arpa(path: PathArg) -> Iterator[bytes]:
    """The text with tabs between its fields, and any preamble turned into comments."""
    order: int | None = None  # None before the header, 0 outside the lists of n-grams.
    for data in _raw_blocks(path):
        if order and _is_tabbed(data):
            yield data
            continue
        lines = []
        for line in data.split(b"\n")[:-1]:
            fields = line.split()
            text = b" ".join(fields)
            if order is None and text != b"\\data\\":
                text = b"#"
            elif text.startswith(b"\\"):
                section = _SECTION.fullmatch(text)
                order = int(section[1]) if section else 0
            elif order and len(fields) > order:
                words = b" ".join(fields[1 : order + 1])
                text = b"\t".join([fields[0], words, *fields[order + 1 :]])
            elif count := _COUNT.fullmatch(text):
                text = b"ngram %b=%b" % count.groups()
            lines.append(text)
        yield b"\n".join([*lines, b""])


def _is_tabbed(data: bytes) -> bool:
    """Whether a block holds entries alone, in the form that KenLM writes them."""
    return data.count(b"\t") >= data.count(b"\n") and not (
        b"\n\\" in data or data.startswith(b"\\") or _has_loose_ends(data)
    )
