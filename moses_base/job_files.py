"""A job keeps a list of its files, so that no output can replace an input.

A job is one command, or one call of a public function. The shared reader notes each file that it
opens, and the shared writer asks here before it replaces one. Files are compared by device and
inode, which sees through links and other spellings of a path.
"""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

from moses_base.errors import InputError, PathArg, display_name


class _Version(NamedTuple):
    """A file at one moment. The time tells it from a later file that gets the same inode."""

    device: int
    inode: int
    modified: int


@dataclass
class _Job:
    inputs: dict[_Version, PathArg] = field(default_factory=dict)
    to_replace: dict[_Version, PathArg] = field(default_factory=dict)
    own: set[str] = field(default_factory=set)  # Real paths that the job may read and replace.
    being_written: set[str] = field(default_factory=set)


_CURRENT: ContextVar[_Job | None] = ContextVar("job", default=None)


@contextmanager
def one_job() -> Iterator[None]:
    """Treat a block, or a decorated function, as one job. Inside another job it is part of that."""
    token = _CURRENT.set(_job())
    try:
        yield
    finally:
        _CURRENT.reset(token)


def _job() -> _Job:
    """Return the current job. Outside any job, each call stands alone."""
    return _CURRENT.get() or _Job()


def _version(path: PathArg, standard_stream: IO[Any] | None) -> _Version | None:
    """Return the version of a regular file. `-` is the file behind the standard stream."""
    try:
        if os.fspath(path) != "-":
            status = Path(path).stat()
        elif standard_stream is not None:
            status = os.fstat(standard_stream.fileno())
        else:
            return None
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return _Version(status.st_dev, status.st_ino, status.st_mtime_ns)


def _clash(source: PathArg, output: PathArg) -> InputError:
    written = "standard output" if os.fspath(output) == "-" else f"the output '{os.fspath(output)}'"
    return InputError(
        f"{written} is also an input ({display_name(source)}), which would be lost; "
        "give each output its own file"
    )


def note_input(path: PathArg) -> None:
    """Protect a file that the job reads or depends on. The shared reader calls this itself."""
    job, version = _job(), _version(path, sys.stdin)
    if version is None or os.path.realpath(path) in job.own:
        return
    if version in job.to_replace:
        raise _clash(path, job.to_replace[version])
    job.inputs.setdefault(version, path)


def note_output(path: PathArg) -> None:
    """Refuse an output that is an input of the job, whether it was read before or is read later."""
    job, place = _job(), os.path.realpath(path)
    version = _version("-" if os.fspath(path) == "-" else place, sys.stdout)
    if version is None or place in job.own:
        return
    if version in job.inputs:
        raise _clash(job.inputs[version], path)
    job.to_replace.setdefault(version, path)


def note_own(path: PathArg) -> None:
    """Let the job read and replace a file of our own records, such as a cache or a checkpoint."""
    _job().own.add(os.path.realpath(path))


def named_twice(path: PathArg) -> InputError:
    """Return the error for two outputs in one place."""
    return InputError(f"'{os.fspath(path)}' is named twice; give each output its own file")


@contextmanager
def replacing(path: PathArg) -> Iterator[None]:
    """Cover the writing of a file. Afterwards the file is the job's own."""
    job, place = _job(), os.path.realpath(path)
    if place in job.being_written:
        raise named_twice(path)
    note_output(path)
    job.being_written.add(place)
    try:
        yield
    finally:
        job.being_written.discard(place)
    job.own.add(place)
