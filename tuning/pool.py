"""The n-best lists of all rounds, merged, and the task that an optimiser is set on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tuning import _native
from tuning.bleu import WIDTH, statistics
from tuning.nbest import Hypothesis

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Pool:
    """One row a hypothesis, sorted by sentence. Every sentence has at least one."""

    sentence: NDArray[np.int64]
    features: NDArray[np.float32]
    stats: NDArray[np.int32]  # BLEU's counts; with a copy penalty, those against the input follow.

    @classmethod
    def from_lists(
        cls,
        lists: Sequence[Sequence[Hypothesis]],
        references: Sequence[Sequence[str]],
        inputs: Sequence[str] | None = None,
        threads: int = 1,
    ) -> Self:
        """`references` has a list for each sentence. `inputs` are needed for a copy penalty."""
        texts = [[hypothesis.text for hypothesis in found] for found in lists]
        against = [references, *([[[line] for line in inputs]] if inputs is not None else [])]
        return cls(
            np.repeat(np.arange(len(lists)), [len(found) for found in lists]),
            np.array([entry.features for found in lists for entry in found], dtype=np.float32),
            np.hstack([statistics(texts, other, threads) for other in against]),
        )

    def __len__(self) -> int:
        return len(self.sentence)

    @property
    def offsets(self) -> NDArray[np.int64]:
        """The first row of each sentence, and the end."""
        return np.searchsorted(self.sentence, np.arange(self.sentence[-1] + 2)).astype(np.int64)

    def _keys(self) -> NDArray[np.uint64]:
        keys = self.sentence.astype(np.uint64)
        for table in (self.features, self.stats):
            for column in table.view(np.uint32).T:
                keys = (keys ^ keys >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + column
        return keys

    def merged(self, other: "Pool") -> "Pool":
        """With the rows of `other` that an optimiser could tell from those here."""
        new = ~np.isin(other._keys(), self._keys())
        at = self.offsets[other.sentence[new] + 1]
        return Pool(
            np.insert(self.sentence, at, other.sentence[new]),
            np.insert(self.features, at, other.features[new], axis=0),
            np.insert(self.stats, at, other.stats[new], axis=0),
        )

    def first_stats(self) -> NDArray[np.int64]:
        """The summed counts of each sentence's first hypothesis, in rows of BLEU's width."""
        sums: NDArray[np.int64] = self.stats[self.offsets[:-1]].sum(axis=0, dtype=np.int64)
        return sums.reshape(-1, WIDTH)


@dataclass(frozen=True)
class Task:
    """Find better weights than `weights` on `pool`, changing only those that are `free`."""

    pool: Pool
    weights: Vector
    free: NDArray[np.bool_]
    random: np.random.Generator
    copy_penalty: float = 0.0
    restarts: int = 20
    threads: int = 1

    def lists(self) -> _native.Lists:
        """The pool as the C++ code sees it."""
        pool = self.pool
        return _native.Lists(pool.features, pool.stats, pool.offsets, self.copy_penalty)

    def normalised(self, weights: Vector) -> Vector:
        """Scaled as Moses scales them, to absolute values that sum to 1, unless some are fixed."""
        norm = np.abs(weights).sum()
        return weights / norm if self.free.all() and norm > 0 else weights
