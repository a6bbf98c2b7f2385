"""This is the shared writer. A file appears whole or not at all, and never over an input."""

import bz2
import io
import lzma
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, cast

from isal import igzip

from moses_base.errors import InputError, MosesExtError, PathArg, describe_os_error
from moses_base.job_files import note_output, replacing
from moses_base.partial import partial_path
from moses_base.streams import COMPRESSED_ENDINGS

STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1")

_LINES_PER_WRITE = 4096
_OTHER_ARCHIVES = (".zip", ".zst", ".7z", ".lz4", ".rar", ".tar", ".tgz")


@contextmanager
def _started(path: PathArg) -> Iterator[tuple[Path, Path]]:
    """Give the real place of `path`, and a new empty file beside it."""
    final = Path(os.path.realpath(path))
    with ExitStack() as stack:
        try:
            if final.is_dir() or os.fspath(path).endswith("/"):
                raise InputError("is a folder; name a file to write", path)
            final.parent.mkdir(parents=True, exist_ok=True)
            # What replaces a private file stays private while it is written.
            create = partial(Path.touch, mode=0o600 if final.exists() else 0o666, exist_ok=False)
            temporary = stack.enter_context(partial_path(final.parent, final.name, create))
        except OSError as error:
            raise unwritable(path, error) from None
        yield final, temporary


def unwritable(path: PathArg, error: OSError) -> InputError:
    """Return the error for an output that cannot even be begun."""
    return InputError(f"cannot be written ({error.strerror}); check the path", path)


def _keep_permissions(old: Path, new: Path) -> None:
    """Give `new` the mode and group of the file that it replaces, as far as the system allows."""
    with suppress(OSError):
        status = old.stat()
        new.chmod(status.st_mode & 0o777)
        os.chown(new, -1, status.st_gid)


def _is_stream(path: PathArg) -> bool:
    """Return whether it is standard output, a pipe or a device, which a rename would replace."""
    if os.fspath(path) in STANDARD_OUTPUT:
        return True
    try:
        mode = Path(path).stat().st_mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def is_plain_file(path: PathArg) -> bool:
    """Return whether `open_output` would write a regular file, without compression."""
    return not _is_stream(path) and Path(path).suffix not in COMPRESSED_ENDINGS


def _check_ending(path: PathArg) -> None:
    """Refuse a name that promises a kind of compression which we do not write."""
    if (ending := Path(path).suffix.lower()) in _OTHER_ARCHIVES:
        raise InputError(f"no {ending} file can be written; end its name in .gz, .bz2 or .xz", path)


def check_writable(path: PathArg) -> None:
    """Raise now what writing `path` would raise only after long work."""
    note_output(path)
    _check_ending(path)
    if not _is_stream(path):
        with _started(path):
            pass


@contextmanager
def atomic_path(path: PathArg) -> Iterator[Path]:
    """Give a temporary name, and rename it to `path` on success. Missing folders are made."""
    with replacing(path), _started(path) as (final, temporary):
        try:
            yield temporary
            _keep_permissions(final, temporary)
            temporary.replace(final)
        except OSError as error:
            if error.filename is not None or isinstance(error, BrokenPipeError):
                raise
            raise MosesExtError(describe_os_error(error, path)) from None


@contextmanager
def _packed(file: IO[bytes], suffix: str) -> Iterator[IO[bytes]]:
    if suffix == ".gz":
        # Without a name or time in the header, equal text gives equal bytes.
        with igzip.IGzipFile("", "wb", compresslevel=2, fileobj=file, mtime=0) as packed:
            yield cast(IO[bytes], packed)
    elif suffix in (".bz2", ".xz"):
        with bz2.BZ2File(file, "wb") if suffix == ".bz2" else lzma.LZMAFile(file, "wb") as other:
            yield other
    else:
        yield file


@contextmanager
def _whole_writes(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """Give a stream that writes all or raises. Under `python -u`, standard output does not."""
    if isinstance(stream, io.FileIO):
        with open(stream.fileno(), "wb", closefd=False) as buffered:
            yield buffered
    else:
        yield stream
        stream.flush()


@contextmanager
def open_output(path: PathArg) -> Iterator[IO[bytes]]:
    """Write bytes to a file or `-`. The endings .gz, .bz2 and .xz compress."""
    target = Path(path)
    _check_ending(path)
    if os.fspath(path) in STANDARD_OUTPUT:
        note_output("-")
        with _whole_writes(sys.stdout.buffer) as file:
            yield file
    elif _is_stream(path):
        with target.open("wb") as file, _packed(file, target.suffix) as packed:
            yield packed
    else:
        with (
            atomic_path(path) as temporary,
            temporary.open("wb") as file,
            _packed(file, target.suffix) as packed,
        ):
            yield packed


def write_lines(path: PathArg, lines: Iterable[str]) -> int:
    """Write each line with an LF, and return their number."""
    count = 0
    remaining = iter(lines)
    with open_output(path) as file:
        while batch := list(islice(remaining, _LINES_PER_WRITE)):
            file.write("\n".join([*batch, ""]).encode())
            count += len(batch)
    return count


def write_text(path: PathArg, text: str) -> None:
    """Write a whole file as UTF-8."""
    with open_output(path) as file:
        file.write(text.encode())
