"""InputFeature weights the scores on the arcs of a lattice or a confusion network."""

from dataclasses import dataclass

from moses_base.errors import InputError
from moses_base.settings import Settings, setting
from moses_ext.decoder import _native
from moses_ext.decoder.features.kind import (
    CheckedFeature,
    FeatureKind,
)
from moses_ext.decoder.ini.ini import Ini


@dataclass(frozen=True)
class InputSettings(Settings):
    num_input_features: int | None = setting(None, "The probabilities on each arc.", low=0)
    real_word_count: int = setting(0, "With 1, a last score counts the words.", low=0, high=1)


def _check(feature: CheckedFeature[InputSettings], ini: Ini) -> None:
    expected = len(feature.weights) - feature.settings.real_word_count
    if feature.settings.num_input_features not in (None, expected) or expected < 0:
        raise InputError("num-input-features and real-word-count must add up to num-features")


KIND = FeatureKind(
    settings=InputSettings,
    score_count=None,
    only_once=True,
    check=_check,
    load=lambda feature, loader: [_native.InputScores()],
)
