import numpy as np
from numpy.typing import NDArray

_Hashes = NDArray[np.uint64]
_Lengths = NDArray[np.int32]
_Floats = NDArray[np.float32]

def parse_entries(
    block: bytes, first_line: int, score_count: int, /
) -> tuple[_Hashes, _Hashes, _Lengths, _Lengths, _Floats, _Floats]: ...
def rewrite_entries(
    block: bytes, rows: NDArray[np.int64], scores: _Floats, invert: bool, /
) -> bytes: ...
def phrase_hashes(block: bytes, max_length: int, /) -> _Hashes: ...
def link_posteriors(
    source_lengths: NDArray[np.int64],
    target_lengths: NDArray[np.int64],
    emissions: _Floats,
    unlinked: _Floats,
    predicts_source: bool,
    threads: int,
    /,
) -> _Floats: ...
