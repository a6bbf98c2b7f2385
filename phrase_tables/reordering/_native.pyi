from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from phrase_tables._native import Alignments, Sentences
from phrase_tables.rae.codebook import Indices, Vectors

# One language of some examples: the words of all phrases, and the length of each.
_Numbered = tuple[Indices, Indices]
_Hashed = tuple[NDArray[np.uint64], Indices]

WORD_FEATURES: int

def extract(
    source: Sentences,
    target: Sentences,
    links: Alignments,
    max_span: int,
    caps: Sequence[int],
    seed: int,
    /,
) -> list[tuple[_Numbered, _Numbered, NDArray[np.uint8]]]: ...
def vocabulary(sentences: Sentences, /) -> list[str]: ...
def hashes(words: Sequence[str], /) -> NDArray[np.uint64]: ...
def boundary_features(source: _Hashed, target: _Hashed, /) -> NDArray[np.uint64]: ...

class Classifier:
    def log_odds(self, source: _Hashed, target: _Hashed, /) -> NDArray[np.float32]: ...

class MaxEnt(Classifier):
    def __init__(self, keys: NDArray[np.uint64], weights: Vectors, bias: float, /) -> None: ...

class Language:
    def __init__(
        self,
        words: Sequence[str],
        unknown: int,
        vectors: Vectors,
        weights: Sequence[Vectors],
        output: Vectors,
        tanh: bool,
        /,
    ) -> None: ...

class Neural(Classifier):
    def __init__(self, source: Language, target: Language, bias: float, /) -> None: ...

def merge_trees(
    classifier: Classifier | None,
    sentence: str,
    translations: Sequence[tuple[str, Sequence[tuple[int, int, int]]]],
    span_limit: int,
) -> list[list[tuple[int, int, bool, list[float]]]]: ...
