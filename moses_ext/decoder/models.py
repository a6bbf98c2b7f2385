"""Loading a system's models for the embedded decoder, each file once."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from moses_base.errors import blame
from moses_base.threads import interruptible, ordered_map
from moses_ext.decoder import _native
from moses_ext.decoder.features import CheckedFeature, check_features, decoding_paths
from moses_ext.decoder.ini.ini import CLASSIFIER, Ini
from moses_ext.decoder.table_image import TableFile, index_table, load_table
from moses_ext.lm.loading import loadable

if TYPE_CHECKING:
    from phrase_tables.reordering._native import Classifier

# Above this many lines, filtering the tables saves less than it costs.
_FILTER_LINES = 50_000
_SLOTS = {
    "WordPenalty": "word_penalty",
    "PhrasePenalty": "phrase_penalty",
    "UnknownWordPenalty": "unknown_penalty",
    "Distortion": "distortion",
}


def table_file(feature: CheckedFeature) -> TableFile | None:
    """The file of a phrase or reordering table; None for other features."""
    if feature.file is None or feature.kind in ("KENLM", CLASSIFIER):
        return None
    by_target = feature.reordering.by_target if feature.reordering else True
    return TableFile(feature.file, len(feature.weights), by_target)


def index_system(ini: Ini, threads: int) -> list[Path]:
    """Index each of the system's tables, and return the indexes."""
    tables = list(filter(None, map(table_file, check_features(ini))))
    for table in tables:
        index_table(table, threads)
    return [table.index_path for table in tables]


class ModelStore:
    """Keeps loaded models. Tables hold only the phrases of `sentences`, if those are given."""

    def __init__(self, sentences: Sequence[str] | None, threads: int) -> None:
        self._sentences = sentences
        self._threads = threads
        self._tables: dict[tuple[TableFile, int], _native.TableImage] = {}
        self._lms: dict[Path, _native.DecoderLm] = {}
        self._classifiers: dict[Path, Classifier] = {}

    def _load(self, features: list[CheckedFeature], longest: int) -> None:
        @cache
        def phrases() -> _native.PhraseFilter | None:
            if self._sentences is None or len(self._sentences) > _FILTER_LINES:
                return None
            return _native.PhraseFilter(self._sentences, longest)

        def load(file: TableFile | Path) -> None:
            if isinstance(file, TableFile):
                if (file, longest) not in self._tables:
                    self._tables[file, longest] = load_table(file, phrases, self._threads)
            elif file not in self._lms:
                with blame(file), loadable(file) as plain:
                    self._lms[file] = _native.DecoderLm(os.fsencode(plain))

        files = dict.fromkeys(table_file(f) or f.file for f in features if f.kind != CLASSIFIER)
        interruptible(lambda: list(ordered_map(load, filter(None, files), self._threads)))

    def _classifier(self, file: Path) -> "Classifier":
        from phrase_tables.reordering.model import load_model

        if file not in self._classifiers:
            self._classifiers[file] = load_model(file).classifier.native()
        return self._classifiers[file]

    def keep_only(self, files: set[Path]) -> None:
        """Free the models of all other files."""
        self._tables = {key: image for key, image in self._tables.items() if key[0].path in files}
        self._lms = {file: lm for file, lm in self._lms.items() if file in files}
        self._classifiers = {file: c for file, c in self._classifiers.items() if file in files}

    def model(self, ini: Ini, max_phrase_length: int) -> _native.Model:
        """The ini's models with its weights. Its layout is the start of the feature vector."""
        features, paths = check_features(ini), decoding_paths(ini)
        longest = max(max_phrase_length, 20)  # So that jobs with shorter limits share tables.
        self._load(features, longest)
        model = _native.Model()
        weights: list[float] = []
        tables = {}
        for feature in features:
            offset, file = len(weights), table_file(feature)
            weights += feature.weights
            if file and (kind := feature.reordering):
                directions = kind.hierarchical, kind.backward, kind.forward
                image = self._tables[file, longest]
                model.add_reordering(image, offset, *directions, kind.by_target, kind.columns)
            elif file:
                tables[feature.name] = self._tables[file, longest], offset, feature.table_limit
            elif feature.file and feature.kind == CLASSIFIER:
                model.set_classifier(self._classifier(feature.file), offset)
            elif feature.file:
                model.add_lm(self._lms[feature.file], offset)
            else:
                setattr(model, _SLOTS[feature.kind], offset)
        for name, backoff in paths:
            model.add_table(*tables[name], backoff)
        model.weights = weights
        return model
