"""A corpus filter gives each line or pair a score, and says which scores may stay."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from moses_base.registry import Registry
from moses_base.settings import NoSettings, Settings


@dataclass(frozen=True)
class CorpusFilter:
    """A filter sees one row at a time, perhaps in another process, so it can remember nothing."""

    # It gets the row's normalised lines, their language codes (empty if unknown) and the settings.
    score: Callable[[Sequence[str], Sequence[str], Any], float]
    # It gets the score and the settings.
    accepts: Callable[[float, Any], bool]
    _: KW_ONLY
    settings: type[Settings] = NoSettings
    revision: int = 0  # Raise it when the same row gets another verdict.


_BUILT_IN = {
    "empty": "lengths:EMPTY",
    "too-short": "lengths:TOO_SHORT",
    "too-long": "lengths:TOO_LONG",
    "ratio": "lengths:RATIO",
    "thesis-filter": "letters:THESIS_FILTER",
    "language": "language:LANGUAGE",
}

FILTERS = Registry[CorpusFilter](
    "moses_ext.corpus_filters",
    "corpus filter",
    f"{__name__}:CorpusFilter",
    {name: f"{__name__}.{place}" for name, place in _BUILT_IN.items()},
)
