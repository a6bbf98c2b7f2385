"""Sparse features have names instead of places, and most hypotheses lack most of them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from tuning.nbest import SparseValues


@dataclass(frozen=True)
class SparseRows:
    """This matrix has one row for each hypothesis and one column for each name.

    Row `h` has the `columns` and `values` from `starts[h]` up to `starts[h + 1]`.
    """

    names: tuple[str, ...]
    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float32]

    @classmethod
    def from_values(cls, rows: Iterable[SparseValues], known: Iterable[str] = ()) -> Self:
        """Build the matrix. The `known` names get the first columns, whether rows have them."""
        first = {name: place for place, name in enumerate(known)}
        places = defaultdict(count(len(first)).__next__, first)
        columns, values, starts = array("i"), array("f"), [0]
        for row in rows:
            if row:
                names, amounts = zip(*row, strict=True)
                columns.extend(map(places.__getitem__, names))
                values.extend(amounts)
            starts.append(len(columns))
        return cls(tuple(places), np.array(starts, np.int64), np.array(columns), np.array(values))

    def _row_sums(self, values: NDArray[np.floating]) -> NDArray[np.float64]:
        lengths = np.diff(self.starts)
        rows = np.repeat(np.arange(len(lengths)), lengths)
        return np.bincount(rows, values, len(lengths)).astype(np.float64)

    def vector(self, weights: Mapping[str, float]) -> NDArray[np.float64]:
        """Return the weight of each column, which is 0 where none is given."""
        return np.array([weights.get(name, 0.0) for name in self.names], dtype=np.float64)

    def scores(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the weighted sum of each row."""
        return self._row_sums(self.values * weights[self.columns])

    def keys(self) -> NDArray[np.uint64]:
        """Return a hash of each row that does not depend on the order of the names."""
        name_hashes = np.array([crc32(name.encode()) for name in self.names], dtype=np.float64)
        return self.scores(name_hashes).view(np.uint64)

    def take(self, rows: NDArray[np.int64]) -> "SparseRows":
        """Return these rows, in this order."""
        lengths = np.diff(self.starts)[rows]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        cells = np.arange(starts[-1]) + np.repeat(self.starts[rows] - starts[:-1], lengths)
        return SparseRows(self.names, starts, self.columns[cells], self.values[cells])

    def followed_by(self, other: "SparseRows") -> "SparseRows":
        """Return our rows and then the other's. Our columns keep their places."""
        places = {name: place for place, name in enumerate(self.names)}
        moved = np.array([places.setdefault(name, len(places)) for name in other.names], np.int32)
        return SparseRows(
            tuple(places),
            np.concatenate([self.starts, other.starts[1:] + self.starts[-1]]),
            np.concatenate([self.columns, moved[other.columns]]),
            np.concatenate([self.values, other.values]),
        )
