"""These functions check a system's features and decoding paths before any model is loaded."""

import os
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from moses_base.errors import InputError, blame, suggest
from moses_base.part_settings import read_record
from moses_base.settings import Settings, each_value, options_of, type_of
from moses_ext.decoder.features.kind import CheckedFeature, FeatureKind
from moses_ext.decoder.features.kinds import FEATURE_KINDS
from moses_ext.decoder.ini.ini import Feature, Ini
from moses_ext.decoder.ini.paths import Lookup
from moses_ext.decoder.ini.settings import USE_MOSES, number, read_option, switch

MAX_SCORES = 1000

_COMMON_ARGUMENTS = ("num-features", "tuneable", "verbosity")
_SYNTAX_KINDS = ("RuleTable", "PhraseDictionaryScope3")


class DecodingPath(NamedTuple):
    """A path starts with a phrase table. Further steps give its translations more factors."""

    steps: tuple[str, ...]  # The names of the tables.
    backoff: int


def argument_name(field: str) -> str:
    """Return how moses.ini spells a field of a feature's settings."""
    return field.rstrip("_").replace("_", "-")


def kind_of(feature: Feature) -> FeatureKind:
    """Return the kind of a feature, or raise if the embedded decoder does not have it."""
    if feature.kind in _SYNTAX_KINDS:
        raise InputError(f"{feature.kind} is a syntax model: {USE_MOSES}")
    if feature.kind not in FEATURE_KINDS:
        hint = suggest(feature.kind, FEATURE_KINDS)
        raise InputError(f"the feature {feature.kind}: {USE_MOSES}, or {hint}")
    return FEATURE_KINDS[feature.kind]


def _read_arguments(feature: Feature, kind: FeatureKind, ini: Ini) -> Settings:
    options = options_of(kind.settings)
    fields = {argument_name(field): field for field in options}
    values: dict[str, Any] = {}
    for key, text in feature.arguments.items():
        if key in _COMMON_ARGUMENTS or key.startswith(kind.open_arguments):
            continue
        if key not in fields:
            hint = suggest(key, [*fields, *_COMMON_ARGUMENTS])
            raise InputError(f"{key} of {feature.name}: {USE_MOSES}, or {hint}")
        item_type, is_sequence = type_of(kind.settings, fields[key])
        items: list[Any] = text.split(",") if is_sequence else [text]
        if item_type is bool:
            try:
                items = [switch([item]) for item in items]
            except ValueError:
                message = f"{key} of {feature.name} needs true or false, not '{text}'"
                raise InputError(message) from None
        elif options[fields[key]].role == "input":
            items = list(map(Lookup(Path(ini.path or "").parent).locate, items))
        values[fields[key]] = items if is_sequence else items[0]
    try:
        settings = read_record(kind.settings, values, "it")
    except InputError as error:
        for key, field in fields.items():
            error.message = error.message.replace(field, key)
        raise InputError(f"{feature.name}: {error.message}") from None
    for key in {"input-factor", "output-factor"}.intersection(fields):
        factors = each_value(getattr(settings, fields[key]))
        if len(set(factors)) < len(factors):
            raise InputError(f"{key} of {feature.name} lists a factor twice; remove one")
    return settings


def _score_count(feature: Feature, kind: FeatureKind, settings: Settings) -> int:
    own = kind.score_count(settings) if callable(kind.score_count) else kind.score_count
    if own is not None and "num-features" not in feature.arguments:
        return own
    try:
        fewest = 1 if feature.is_phrase_table else 0
        stated = int(number(int, fewest, MAX_SCORES)([feature.arguments.get("num-features", "")]))
    except ValueError as error:
        raise InputError(f"num-features of {feature.name} {error}") from None
    if own not in (None, stated):
        raise InputError(f"{feature.name} has {own} scores, but num-features is {stated}")
    return stated


def _model_file(feature: Feature, kind: FeatureKind, settings: Settings) -> Path | None:
    """Check that the feature's files exist, and return the one that `path` names."""
    named = feature.paths
    missing = [path for key, path in named.items() if not feature.files_of(key)]
    others = {*settings.files("input"), *each_value(kind.library)} - set(named.values())
    missing += [os.fspath(path) for path in others if not os.path.exists(path)]  # noqa: PTH110
    if missing:
        raise InputError(f"{feature.name} names {missing[0]}, which does not exist; check the path")
    if "path" not in named:
        return None
    plain_forms = (Path(named["path"]), Path(named["path"] + ".gz"))
    return next((file for file in feature.files_of("path") if file in plain_forms), None)


def _check_feature(feature: Feature, ini: Ini) -> CheckedFeature[Any]:
    kind = kind_of(feature)
    earlier = ini.features[: ini.features.index(feature)]
    if kind.only_once and any(other.kind == feature.kind for other in earlier):
        raise InputError(f"there is a second {feature.kind}; remove one")
    settings = _read_arguments(feature, kind, ini)
    count = _score_count(feature, kind, settings)
    default = () if kind.default_weight is None else (kind.default_weight,) * count
    weights = ini.weights.get(feature.name, default)
    if len(weights) != count:
        line = ini.lines.get(f"{feature.name}=", feature.line)
        message = f"{feature.name} needs {count} weights under [weight], and has {len(weights)}"
        raise InputError(message, ini.path, line)
    file = _model_file(feature, kind, settings)
    checked = CheckedFeature(feature.kind, feature.name, settings, weights, feature.arguments, file)
    if kind.check:
        kind.check(checked, ini)
    return checked


def check_features(ini: Ini) -> list[CheckedFeature[Any]]:
    """Return the features in the order of the decoder's vector: the ini's layout, then the rest."""
    checked = {}
    for feature in ini.features:
        with blame(ini.path or "moses.ini", feature.line):
            checked[feature.name] = _check_feature(feature, ini)
    for name in (line.split()[0].removesuffix("=") for line in ini.sparse_weights):
        if not ini.is_sparse_name(name):
            message = f"'{name}' is the weight of a sparse feature that the system does not have"
            raise ini.error(f"{message}; remove it, or add the feature", "sparse")
    layout = ini.layout
    return [checked[name] for name in (*layout, *(name for name in checked if name not in layout))]


def require_input_factors(name: str, factors: tuple[int, ...], ini: Ini) -> None:
    """Refuse a feature that reads a factor which the input does not have."""
    if missing := set(factors) - set(read_option(ini, "input-factors")):
        raise InputError(f"{name} reads the input factor {min(missing)}; add it to [input-factors]")


def decoding_paths(ini: Ini) -> list[DecodingPath]:
    """Return the paths of [mapping], with their sizes from [decoding-graph-backoff]."""
    tables = [feature for feature in ini.features if feature.is_phrase_table]
    if not tables:
        raise InputError("has no phrase table; add a PhraseDictionaryMemory to [feature]", ini.path)
    paths = []
    for place, (written, group) in enumerate(groupby(ini.steps(), key=lambda step: step.path)):
        steps = [step.feature for step in group]
        if written != place or not steps[0].is_phrase_table:
            message = "[mapping] must number its paths from 0, and start each with a T step"
            raise ini.error(message, "[mapping]")
        paths.append(tuple(feature.name for feature in steps))
    used = {name for path in paths for name in path}
    for table in tables:
        if components := (kind := kind_of(table)).components:
            used.update(components(_read_arguments(table, kind, ini)))
    for index, table in enumerate(tables):
        if table.name not in used:
            message = f"[mapping] does not use {table.name}; add '{len(paths)} T {index}'"
            raise ini.error(message, "[mapping]")
    sizes = " ".join(ini.options.get("decoding-graph-backoff", ())).split()
    try:
        backoff = [number(int, 0)([size]) for size in sizes] + [0] * len(paths)
    except ValueError as error:
        raise ini.error(f"[decoding-graph-backoff] {error}", "[decoding-graph-backoff]") from None
    return [DecodingPath(path, size) for path, size in zip(paths, backoff, strict=False)]
