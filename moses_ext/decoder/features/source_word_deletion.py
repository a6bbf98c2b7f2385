"""SourceWordDeletionFeature has a sparse value for each source word without a link."""

from dataclasses import dataclass

from moses_base.settings import Settings, input_file
from moses_ext.decoder import _native
from moses_ext.decoder.features.checking import require_input_factors
from moses_ext.decoder.features.kind import (
    CheckedFeature,
    FeatureKind,
    factor_setting,
)
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.loader import Loader


@dataclass(frozen=True)
class DeletionSettings(Settings):
    factor: int = factor_setting("The source factor that names the values.")
    path: str | None = input_file("The words to tell apart; the rest count as OTHER.", None)


def _check(feature: CheckedFeature[DeletionSettings], ini: Ini) -> None:
    require_input_factors(feature.name, (feature.settings.factor,), ini)


def _load(feature: CheckedFeature[DeletionSettings], loader: Loader) -> list[_native.Feature]:
    words = loader.words(feature.settings.path)
    return [_native.unlinked_words(in_target=False, factor=feature.settings.factor, words=words)]


KIND = FeatureKind(settings=DeletionSettings, score_count=0, check=_check, load=_load)
