"""The project's errors. The command line catches them once and prints them without a traceback."""

import difflib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

PathArg = str | os.PathLike[str]


class MosesExtError(Exception):
    """A failure that the user can act on."""

    exit_code = 1


class InputError(MosesExtError):
    """Bad input or usage. The message gives the bad value and the remedy; lines count from 1."""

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
    """What a message calls an input."""
    name = getattr(path, "label", None) or os.fspath(path)
    return "standard input" if name == "-" else name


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
    """The end of a message about an unknown name: the nearest valid one, or else all of them."""
    names = list(valid)
    nearest = difflib.get_close_matches(name, names, n=1, cutoff=0.5)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(names)}"
