"""A shelf is a list of arrays that moves to disk when it outgrows its share of memory."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from moses_base.scratch import temporary_root
from moses_ext.lm.tokens import Ids


class Shelf:
    """A shelf keeps its arrays in order: in memory up to `room` bytes, and then in a file."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._held: list[Ids] = []
        self._shapes: list[tuple[int, ...]] = []
        self._file: IO[bytes] | None = None

    def append(self, array: Ids) -> None:
        """Store a copy of the array."""
        self._room -= array.nbytes
        if self._room >= 0:
            self._held.append(array.copy())
            return
        if self._file is None:
            self._file = tempfile.TemporaryFile(dir=temporary_root())  # noqa: SIM115
        self._file.seek(0, os.SEEK_END)
        self._file.write(array.data)
        self._shapes.append(array.shape)

    def extend(self, arrays: Iterable[Ids]) -> None:
        """Store a copy of each array."""
        for array in arrays:
            self.append(array)

    def __iter__(self) -> Iterator[Ids]:
        yield from self._held
        if self._file is not None:
            self._file.seek(0)
            for shape in self._shapes:
                data = self._file.read(int(np.prod(shape)) * np.uint32().nbytes)
                yield np.frombuffer(data, np.uint32).reshape(shape)

    def close(self) -> None:
        """Free the memory and the file."""
        self._held.clear()
        if self._file is not None:
            self._file.close()
