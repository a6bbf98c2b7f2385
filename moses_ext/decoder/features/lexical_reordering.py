"""LexicalReordering scores the orientation of each phrase, and can add sparse values for it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from moses_base.errors import InputError
from moses_base.settings import Settings, input_file, required, setting
from moses_ext.decoder import _native
from moses_ext.decoder.features.checking import require_input_factors
from moses_ext.decoder.features.kind import (
    CheckedFeature,
    FeatureKind,
    factors_setting,
)
from moses_ext.decoder.features.word_lists import read_classes, read_words
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.ini.settings import ITG, USE_MOSES, read_option
from moses_ext.decoder.loader import Loader
from moses_ext.decoder.table_image import TableFile

# The column of each orientation: monotone, swap, jump left, jump right.
_COLUMNS = {
    "msd": (0, 1, 2, 2),
    "mslr": (0, 1, 2, 3),
    "monotonicity": (0, 1, 1, 1),
    "leftright": (0, 1, 1, 0),
}
_TYPE_WORDS = (
    *("wbe", "phrase", "hier", "f", "fe", "allff"),
    *("backward", "unidirectional", "forward", "bidirectional"),
)
_LIST_PREFIXES = ("sparse-words-", "sparse-clusters-")
_LIST_ARGUMENT = re.compile(r"sparse-(words|clusters)-(source|target)-([^-]+)")


class ReorderingType(NamedTuple):
    """This is what a `type` such as hier-mslr-bidirectional-fe means for decoding."""

    hierarchical: bool
    backward: bool
    forward: bool
    by_target: bool
    columns: tuple[int, ...]

    @classmethod
    def parse(cls, text: str) -> "ReorderingType":
        """Read a type. The words wbe and phrase differ in training only."""
        words = text.split("-")
        for word in words:
            if word not in (*_COLUMNS, *_TYPE_WORDS):
                raise InputError(f"'{word}' in the reordering type: {USE_MOSES}")
        columns = [_COLUMNS[word] for word in words if word in _COLUMNS]
        if len(columns) != 1:
            raise InputError(f"the reordering type needs one of {', '.join(_COLUMNS)}")
        forward = "forward" in words or "bidirectional" in words
        return cls("hier" in words, "forward" not in words, forward, "f" not in words, columns[0])

    @property
    def scores(self) -> int:
        """The number of scores on each line of its table."""
        directions = 2 if self.backward and self.forward else 1
        return (max(self.columns) + 1) * directions


@dataclass(frozen=True)
class ReorderingSettings(Settings):
    path: str = input_file("The table.")
    type: str = required("What it scores, such as wbe-msd-bidirectional-fe.")
    input_factor: tuple[int, ...] = factors_setting("The factors of its source words.")
    output_factor: tuple[int, ...] = factors_setting("The factors of its target words.")
    sparse_phrase: bool = setting(False, "Add sparse values for the ends of the new phrase.")
    sparse_stack: bool = setting(False, "Add them for the ends of the phrase before it.")
    sparse_between: bool = setting(False, "Add them for the words that are jumped over.")

    @property
    def model(self) -> ReorderingType:
        """What `type` means."""
        return ReorderingType.parse(self.type)

    @property
    def is_sparse(self) -> bool:
        """Whether it has sparse values."""
        return self.sparse_phrase or self.sparse_stack or self.sparse_between


def _check(feature: CheckedFeature[ReorderingSettings], ini: Ini) -> None:
    settings = feature.settings
    require_input_factors(feature.name, settings.input_factor, ini)
    if settings.model.hierarchical and read_option(ini, "search-algorithm") == ITG:
        raise InputError(f"ITG search takes no hierarchical model; remove {feature.name}")
    if settings.model.hierarchical and settings.is_sparse:
        raise InputError(f"{feature.name} is both hierarchical and sparse: {USE_MOSES}")
    for key in feature.arguments:
        if key.startswith(_LIST_PREFIXES) and not _LIST_ARGUMENT.fullmatch(key):
            raise InputError(f"write {key} in the form sparse-words-source-NAME")


def _table(feature: CheckedFeature[ReorderingSettings], ini: Ini) -> TableFile | None:
    settings = feature.settings
    if feature.file is None:
        return None
    return TableFile(
        feature.file,
        len(feature.weights),
        settings.input_factor,
        len(settings.output_factor) if settings.model.by_target else 0,
        read_option(ini, "factor-delimiter"),
    )


def _sparse_part(feature: CheckedFeature[ReorderingSettings], loader: Loader) -> _native.Feature:
    labels: dict[str, list[tuple[str, str]]] = {"source": [], "target": []}
    for key, path in feature.arguments.items():
        if not (found := _LIST_ARGUMENT.fullmatch(key)):
            continue
        form, side, name = found.groups()
        if form == "words":
            words = loader.once(Path(path), read_words)
            labels[side] += [(word, f"{name}-{word}") for word in words]
        else:
            classes = loader.once(Path(path), read_classes)
            labels[side] += [(word, f"{name}-cluster_{label}") for word, label in classes]
    settings, model = feature.settings, feature.settings.model
    return _native.sparse_reordering(
        of_phrase=settings.sparse_phrase and model.backward,
        of_previous=settings.sparse_stack and model.forward,
        of_between=settings.sparse_between and model.backward,
        column=model.columns,
        source_labels=labels["source"],
        target_labels=labels["target"],
    )


def _load(
    feature: CheckedFeature[ReorderingSettings], loader: Loader
) -> list[_native.ReorderingFeature | _native.Feature]:
    settings, model = feature.settings, feature.settings.model
    dense = _native.ReorderingFeature(
        loader.table(feature.name, _table(feature, loader.ini)),
        settings.input_factor,
        settings.output_factor if model.by_target else (),
        model.hierarchical,
        model.backward,
        model.forward,
        model.columns,
    )
    return [dense, _sparse_part(feature, loader)] if settings.is_sparse else [dense]


KIND = FeatureKind(
    settings=ReorderingSettings,
    score_count=lambda settings: settings.model.scores,
    open_arguments=_LIST_PREFIXES,
    check=_check,
    table=_table,
    load=_load,
)
