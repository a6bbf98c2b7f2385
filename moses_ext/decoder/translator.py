"""A system kept in memory, for programs that translate sentence after sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from moses_base.errors import InputError, PathArg
from moses_ext.decoder.backends.backend import Result
from moses_ext.decoder.backends.opening import open_decoder
from moses_ext.decoder.ini.flags import apply_flags, parse_flags
from moses_ext.decoder.ini.ini import read_ini
from tuning.nbest import named_values


class Translation(NamedTuple):
    """One entry of an n-best list."""

    text: str
    score: float
    features: dict[str, list[float]]


class Translator:
    """Loads a moses.ini into the embedded decoder. `flags` are Moses's."""

    def __init__(self, ini: PathArg, *, flags: Sequence[str] = ()) -> None:
        self._ini = apply_flags(read_ini(ini), parse_flags(flags))
        self._decoder = open_decoder(self._ini, threads=1)
        self._decoder.decode([], self._ini)

    def _decode(self, sentence: str, size: int, distinct: bool) -> Result:
        return next(self._decoder.decode([sentence], self._ini, size, distinct))

    def translate(self, sentence: str) -> str:
        """The translation of one tokenised sentence."""
        return self._decode(sentence, 0, False).line.strip()

    def n_best(self, sentence: str, size: int, *, distinct: bool = True) -> list[Translation]:
        """Its best translations, best first."""
        if size < 1:
            raise InputError(f"an n-best list needs a size of at least 1, not {size}")
        return [
            Translation(entry.text, entry.score, named_values(entry.features, self._ini.layout))
            for entry in self._decode(sentence, size, distinct).n_best
        ]
