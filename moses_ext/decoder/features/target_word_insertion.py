"""TargetWordInsertionFeature has a sparse value for each target word without a link."""

from dataclasses import dataclass

from moses_base.settings import Settings, input_file
from moses_ext.decoder import _native
from moses_ext.decoder.features.kind import (
    CheckedFeature,
    FeatureKind,
    factor_setting,
)
from moses_ext.decoder.loader import Loader


@dataclass(frozen=True)
class InsertionSettings(Settings):
    factor: int = factor_setting("The target factor that names the values.")
    path: str | None = input_file("The words to tell apart; the rest count as OTHER.", None)


def _load(feature: CheckedFeature[InsertionSettings], loader: Loader) -> list[_native.Feature]:
    words = loader.words(feature.settings.path)
    return [_native.unlinked_words(in_target=True, factor=feature.settings.factor, words=words)]


KIND = FeatureKind(settings=InsertionSettings, score_count=0, load=_load)
