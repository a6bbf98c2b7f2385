from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

def statistics(
    hypotheses: Sequence[Sequence[str]], references: Sequence[Sequence[str]], threads: int, /
) -> NDArray[np.int32]: ...

class Lists:
    def __init__(
        self,
        features: NDArray[np.float32],
        stats: NDArray[np.int32],
        offsets: NDArray[np.int64],
        copy_penalty: float,
        sparse_starts: NDArray[np.int64],
        sparse_columns: NDArray[np.int32],
        sparse_values: NDArray[np.float32],
        /,
    ) -> None: ...
    def expect(
        self, weights: list[float], threads: int, /
    ) -> tuple[NDArray[np.float64], list[float]]: ...
    def gradient(
        self, shares: NDArray[np.float64], slopes: list[float], weights: int, threads: int, /
    ) -> list[float]: ...
    def evaluate(self, weights: list[float], /) -> float: ...
    def line_search(
        self, scores: NDArray[np.float32], slopes: NDArray[np.float32], /
    ) -> tuple[float, float]: ...
    def climb(
        self,
        starts: list[list[float]],
        directions: list[list[float]],
        normalise: bool,
        threads: int,
        /,
    ) -> list[tuple[list[float], float]]: ...
    def batch_mira(
        self,
        weights: list[float],
        free: list[float],
        visits: list[int],
        largest_step: float,
        decay: float,
        /,
    ) -> list[float]: ...
