"""TargetNgramFeature has a sparse value for each n-gram of the translation."""

from dataclasses import dataclass

from moses_base.settings import Settings, required, setting
from moses_ext.decoder import _native
from moses_ext.decoder.features.kind import (
    CheckedFeature,
    FeatureKind,
    factor_setting,
)
from moses_ext.decoder.loader import Loader

_ALL_WORDS = "*"


@dataclass(frozen=True)
class TargetNgramSettings(Settings):
    n: int = required("The length of the n-grams.", low=1, high=8)
    lower_ngrams: bool = setting(False, "Count all shorter n-grams too.")
    factor: int = factor_setting("The target factor that names the values.")
    file: str = setting(_ALL_WORDS, "The words that an n-gram may have; * allows all.")


def _load(feature: CheckedFeature[TargetNgramSettings], loader: Loader) -> list[_native.Feature]:
    settings = feature.settings
    words = loader.words(None if settings.file == _ALL_WORDS else settings.file)
    shortest = 1 if settings.lower_ngrams else settings.n
    return [_native.target_ngrams(settings.factor, shortest, settings.n, words)]


KIND = FeatureKind(settings=TargetNgramSettings, score_count=0, load=_load)
