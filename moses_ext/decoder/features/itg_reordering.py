"""ItgReordering scores the merges of blocks with a classifier from `reordering train`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from moses_base.errors import InputError
from moses_base.settings import Settings, input_file
from moses_ext.decoder.features.kind import (
    CheckedFeature,
    FeatureKind,
)
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.ini.settings import read_option
from phrase_tables.reordering.settings import FEATURES

if TYPE_CHECKING:
    from phrase_tables.reordering._native import Classifier


@dataclass(frozen=True)
class ClassifierSettings(Settings):
    path: str = input_file("The model.")


def _check(feature: CheckedFeature[ClassifierSettings], ini: Ini) -> None:
    if read_option(ini, "inputtype") != "0":
        raise InputError(f"{feature.name} cannot score a lattice or a confusion network; remove it")


def _classifier(file: Path) -> "Classifier":
    from phrase_tables.reordering.model import load_model  # It imports SciPy.

    return load_model(file).classifier.native()


KIND = FeatureKind(
    settings=ClassifierSettings,
    score_count=len(FEATURES),
    check=_check,
    load=lambda feature, loader: [loader.once(Path(feature.settings.path), _classifier)],
)
