from collections.abc import Sequence

from phrase_tables.reordering._native import Classifier

# Text, features, score, word links, and segments (begin, end, target words, unknown).
_Translation = tuple[
    str, tuple[float, ...], float, list[tuple[int, int]], list[tuple[int, int, int, bool]]
]

class PhraseFilter:
    def __init__(self, sentences: Sequence[str], max_length: int, /) -> None: ...

class EncodedBlock: ...

def encode_block(
    block: bytes, first_line: int, scores: int, has_target: bool, phrases: PhraseFilter | None
) -> EncodedBlock: ...

class ImageIndex:
    @property
    def max_source_length(self) -> int: ...
    def append(self, block: EncodedBlock, /) -> bytes: ...
    def sorted(self) -> bytes: ...

class TableImage:
    def __init__(
        self, descriptor: int, runs_bytes: int, index_size: int, scores: int, max_length: int, /
    ) -> None: ...

class DecoderLm:
    def __init__(self, path: bytes, /) -> None: ...

class Model:
    word_penalty: int
    phrase_penalty: int
    unknown_penalty: int
    distortion: int
    weights: list[float]
    def add_table(self, image: TableImage, offset: int, limit: int, backoff: int, /) -> None: ...
    def add_reordering(
        self,
        image: TableImage,
        offset: int,
        hierarchical: bool,
        backward: bool,
        forward: bool,
        by_target: bool,
        column: Sequence[int],
        /,
    ) -> None: ...
    def add_lm(self, model: DecoderLm, offset: int, /) -> None: ...
    def set_classifier(self, classifier: Classifier, offset: int, /) -> None: ...

class Settings:
    def __init__(
        self,
        *,
        distortion_limit: int,
        max_phrase_length: int,
        max_options: int,
        stack_size: int,
        beam: float,
        pop_limit: int,
        drop_unknown: bool,
        exclusive_markup: bool,
        n_best: int,
        distinct: bool,
        n_best_factor: int,
        mbr_size: int,
        mbr_scale: float,
        details: bool,
        span_limit: int,
        block_pop_limit: int,
    ) -> None: ...

class Translator:
    def __init__(self, model: Model, settings: Settings, /) -> None: ...
    def translate(
        self,
        text: str,
        forced: Sequence[tuple[int, int, str, float]],
        walls: Sequence[int],
        zones: Sequence[tuple[int, int]],
        shown_features: int,
        /,
    ) -> tuple[_Translation, list[_Translation]]: ...
