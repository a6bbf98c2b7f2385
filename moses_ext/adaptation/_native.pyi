import numpy as np
from numpy.typing import NDArray

_Hashes = NDArray[np.uint64]
_Lengths = NDArray[np.int32]
_Floats = NDArray[np.float32]
_Numbers = NDArray[np.int64]

MAX_WORDS: int

def parse_entries(
    block: bytes, first_line: int, score_count: int, /
) -> tuple[_Hashes, _Hashes, _Lengths, _Lengths, _Floats, _Floats]: ...
def rewrite_entries(
    block: bytes, rows: NDArray[np.int64], scores: _Floats, invert: bool, /
) -> bytes: ...
def phrase_hashes(block: bytes, max_length: int, /) -> _Hashes: ...
def word_pairs(
    source_lengths: _Numbers, target_lengths: _Numbers, source: _Numbers, target: _Numbers, /
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint32]]: ...
def realign(
    source_lengths: _Numbers,
    target_lengths: _Numbers,
    pair_of_cell: NDArray[np.uint32],
    supports: _Floats,
    direct: tuple[_Floats, _Floats],
    inverse: tuple[_Floats, _Floats],
    lone_share: float,
    links: _Floats,
    threads: int,
    /,
) -> _Floats: ...
