"""The command line catches these errors once, and prints them without a traceback."""

import difflib
import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

PathArg = str | os.PathLike[str]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class MosesExtError(Exception):
    """This is a failure that the user can act on."""

    exit_code = 1


class InputError(MosesExtError):
    """This is bad input or usage. The message gives the value and a remedy. Lines count from 1."""

    exit_code = 2

    def __init__(self, message: str, path: PathArg | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = [] if self.path is None else [display_name(self.path)]
        if self.line is not None:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.message}" if place else self.message


def display_name(path: PathArg) -> str:
    """Return what a message calls an input."""
    name = getattr(path, "label", None) or os.fspath(path)
    return "standard input" if name == "-" else name


def describe_os_error(error: OSError, output: PathArg | None = None) -> str:
    """Return a message for an error of the system. `output` is the file that was being written."""
    reason = error.strerror or str(error)
    if error.filename is not None:
        reason = f"{error.filename}: {reason}"
    elif output is not None:
        reason = f"{os.fspath(output)}: writing failed ({reason})"
    if error.errno not in _NO_ROOM:
        return reason
    temporary = os.environ.get("TMPDIR") or "/tmp"
    return f"{reason}; make room for the output and in TMPDIR ({temporary}), or set another TMPDIR"


@contextmanager
def blame(path: PathArg, line: int | None = None) -> Iterator[None]:
    """Add the file, and the line if given, to input errors that name no file."""
    try:
        yield
    except InputError as error:
        if error.path is None:
            error.path = path
            error.line = error.line or line
        raise


def suggest(name: str, valid: Iterable[str]) -> str:
    """Return the remedy for an unknown name: the nearest valid one, or else all of them."""
    names = list(valid)
    nearest = difflib.get_close_matches(name, names, n=1, cutoff=0.5)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(names)}"
