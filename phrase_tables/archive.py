"""Saved models: NumPy .npz archives of plain arrays, with a header that names the format."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from moses_base.errors import InputError, PathArg
from moses_base.writer import atomic_path, check_writable

Arrays = Mapping[str, np.ndarray]

# What zipfile, NumPy and json raise on a damaged archive.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError),
    *(RuntimeError, KeyError, TypeError, ValueError),
)


def as_array(value: object) -> np.ndarray:
    """JSON data as an array."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def from_array(array: np.ndarray) -> Any:
    """The reverse of `as_array`."""
    return json.loads(array.tobytes())


def finite(array: np.ndarray, *shape: int) -> np.ndarray:
    """A saved array as float32, checked."""
    values = np.ascontiguousarray(array, np.float32)
    if (shape and values.shape != shape) or not np.isfinite(values).all():
        raise ValueError
    return values


def check_model_path(path: PathArg) -> None:
    """Fail before training if the model could not be saved."""
    if os.fspath(path) == "-":
        raise InputError("a model cannot go to standard output; name a file")
    check_writable(path)


class Format(NamedTuple):
    """One kind of archive. `refusal` is what is said of any other file."""

    marker: str
    version: int
    refusal: str

    def save(self, path: PathArg, header: Mapping[str, Any], arrays: Arrays) -> None:
        """Write an archive. `header` is JSON data."""
        named = {"format": self.marker, "version": self.version, **header}
        content: dict[str, Any] = {"header": as_array(named), **arrays}
        with atomic_path(path) as temporary, temporary.open("wb") as file:
            np.savez(file, **content)

    @contextmanager
    def open(self, path: PathArg) -> Iterator[Arrays]:
        """Its arrays. Whatever is missing or malformed in them is an InputError."""
        if not Path(path).is_file():
            raise InputError("no such file; check the path", path)
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
                header = from_array(arrays["header"])
                if header["format"] != self.marker:
                    raise ValueError
                if header["version"] != self.version:
                    raise InputError(
                        f"has format version {header['version']}, and this release reads "
                        f"{self.version}; upgrade, or train it again",
                        path,
                    )
                yield arrays
        except _DAMAGE:
            raise InputError(self.refusal, path) from None
