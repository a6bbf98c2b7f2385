"""This is the shared writer. A file appears whole or not at all, and never over an input."""

import bz2
import lzma
import os
import secrets
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, cast

from isal import igzip

from moses_base.errors import InputError, MosesExtError, PathArg, describe_os_error
from moses_base.job_files import note_output, replacing
from moses_base.progress import log

STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1")

_LINES_PER_WRITE = 4096


def _start(path: PathArg) -> tuple[Path, Path]:
    """Return the real place of `path`, and a new empty file beside it."""
    final = Path(os.path.realpath(path))
    try:
        if final.is_dir() or os.fspath(path).endswith("/"):
            raise InputError("is a folder; name a file to write", path)
        temporary = final.with_name(f".{final.name[:50]}.{secrets.token_hex(4)}.partial")
        final.parent.mkdir(parents=True, exist_ok=True)
        # What replaces a private file stays private while it is written.
        temporary.touch(mode=0o600 if final.exists() else 0o666)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror}); check the path", path) from None
    return final, temporary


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
    return not _is_stream(path) and Path(path).suffix not in (".gz", ".bz2", ".xz")


def check_writable(path: PathArg) -> None:
    """Raise now what writing `path` would raise only after long work."""
    note_output(path)
    if not _is_stream(path):
        _start(path)[1].unlink()


@contextmanager
def atomic_path(path: PathArg) -> Iterator[Path]:
    """Give a temporary name, and rename it to `path` on success. Missing folders are made."""
    with replacing(path):
        final, temporary = _start(path)
        try:
            yield temporary
            _keep_permissions(final, temporary)
            temporary.replace(final)
        except OSError as error:
            if error.filename is not None or isinstance(error, BrokenPipeError):
                raise
            raise MosesExtError(describe_os_error(error, path)) from None
        finally:
            temporary.unlink(missing_ok=True)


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
        if suffix in (".zst", ".zip", ".7z", ".lz4"):
            log.warning("a %s file is written uncompressed; name it .gz, .bz2 or .xz", suffix)
        yield file


@contextmanager
def open_output(path: PathArg) -> Iterator[IO[bytes]]:
    """Write bytes to a file or `-`. The endings .gz, .bz2 and .xz compress."""
    target = Path(path)
    if os.fspath(path) in STANDARD_OUTPUT:
        note_output("-")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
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
