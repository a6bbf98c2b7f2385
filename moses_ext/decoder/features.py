"""The features that the embedded decoder understands, checked before any model is loaded."""

import os
from dataclasses import dataclass
from pathlib import Path

from moses_base.errors import InputError, blame, suggest
from moses_ext.decoder.ini.ini import CLASSIFIER, Feature, Ini
from moses_ext.decoder.ini.paths import TABLE_ENDINGS
from moses_ext.decoder.ini.settings import ITG, USE_MOSES, number, search_algorithm
from phrase_tables.reordering.settings import FEATURES

MAX_SCORES = 1000

_FACTORS = ("factor", "input-factor", "output-factor")
_COMMON = ("num-features", "tuneable")
# `order`, `lazyken` and `load` cannot change a result: KenLM reads the order from the file.
_ARGUMENTS = {
    "UnknownWordPenalty": (),
    "WordPenalty": (),
    "PhrasePenalty": (),
    "Distortion": (),
    "PhraseDictionaryMemory": ("path", "table-limit", "input-factor", "output-factor"),
    "LexicalReordering": ("path", "type", "input-factor", "output-factor"),
    CLASSIFIER: ("path",),
    "KENLM": ("path", "factor", "order", "lazyken", "load"),
}
_KNOWN_KINDS = {
    "PhraseDictionaryCompact": "a compact table",
    "PhraseDictionaryOnDisk": "a binarised table",
    "PhraseDictionaryBinary": "a binarised table",
    "ProbingPT": "a binarised table",
    "Generation": "a step between factors",
    "RuleTable": "a syntax model",
    "PhraseDictionaryScope3": "a syntax model",
    "WordTranslationFeature": "a sparse feature",
    "TargetWordInsertionFeature": "a sparse feature",
    "SourceWordDeletionFeature": "a sparse feature",
    "PhraseLengthFeature": "a sparse feature",
    "PhrasePairFeature": "a sparse feature",
}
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


@dataclass(frozen=True)
class ReorderingType:
    """What a `type` such as hier-mslr-bidirectional-fe means for decoding."""

    hierarchical: bool
    backward: bool
    forward: bool
    by_target: bool
    columns: tuple[int, ...]

    @classmethod
    def parse(cls, text: str) -> "ReorderingType":
        """wbe and phrase differ in training only."""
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
        return (max(self.columns) + 1) * (self.backward + self.forward)


@dataclass(frozen=True)
class CheckedFeature:
    """A feature with its arguments typed."""

    kind: str
    name: str
    weights: tuple[float, ...]
    file: Path | None = None
    table_limit: int = 0
    reordering: ReorderingType | None = None


def _whole(feature: Feature, key: str, default: int, low: int, high: float = 1e9) -> int:
    try:
        return int(number(int, low, high)([feature.arguments.get(key, str(default))]))
    except ValueError as error:
        raise InputError(f"{key} of {feature.name} {error}") from None


def _check_arguments(feature: Feature) -> None:
    if feature.kind in _KNOWN_KINDS:
        raise InputError(f"{feature.kind} is {_KNOWN_KINDS[feature.kind]}: {USE_MOSES}")
    if feature.kind not in _ARGUMENTS:
        hint = suggest(feature.kind, _ARGUMENTS)
        raise InputError(f"the feature {feature.kind}: {USE_MOSES}, or {hint}")
    valid = (*_ARGUMENTS[feature.kind], *_COMMON)
    for key, value in feature.arguments.items():
        if key.startswith("sparse"):
            raise InputError(f"{key} of {feature.name} asks for sparse features: {USE_MOSES}")
        if key not in valid:
            raise InputError(f"{key} of {feature.name}: {USE_MOSES}, or {suggest(key, valid)}")
        if key in _FACTORS and value != "0":
            raise InputError(f"{key}={value} of {feature.name} asks for factors: {USE_MOSES}")
    for key in ("path", "type"):
        if key in valid and key not in feature.arguments:
            raise InputError(f"{feature.name} needs {key}=...")


def _model_file(feature: Feature) -> Path:
    path = feature.arguments["path"]
    found = Path(path) if feature.kind in ("KENLM", CLASSIFIER) else feature.text_file()
    if found and os.path.exists(found):  # noqa: PTH110
        return found
    if any(os.path.exists(path + ending) for ending in TABLE_ENDINGS):  # noqa: PTH110
        raise InputError(f"{feature.name} is a compact or binarised table: {USE_MOSES}")
    raise InputError(f"{feature.name} names {path}, which does not exist; check the path")


def _check_feature(feature: Feature, ini: Ini) -> CheckedFeature:
    _check_arguments(feature)
    reordering = None
    if feature.kind == "LexicalReordering":
        reordering = ReorderingType.parse(feature.arguments["type"])
    parsing = search_algorithm(ini) == ITG
    if feature.kind == CLASSIFIER and not parsing:
        raise InputError(f"{feature.name} scores merges, so it needs -search-algorithm {ITG}")
    if parsing and reordering and reordering.hierarchical:
        raise InputError(f"ITG search takes no hierarchical model; remove {feature.name}")
    size = reordering.scores if reordering else len(FEATURES) if feature.kind == CLASSIFIER else 1
    stated = _whole(feature, "num-features", 0 if feature.is_phrase_table else size, 1, MAX_SCORES)
    if stated != size and not feature.is_phrase_table:
        raise InputError(f"{feature.name} has {size} scores, but num-features is {stated}")
    weights = ini.weights.get(feature.name, (1.0,) if feature.kind == "UnknownWordPenalty" else ())
    if len(weights) != stated:
        line = ini.lines.get(f"{feature.name}=", feature.line)
        message = f"{feature.name} needs {stated} weights under [weight], and has {len(weights)}"
        raise InputError(message, ini.path, line)
    file = _model_file(feature) if "path" in feature.arguments else None
    limit = _whole(feature, "table-limit", 20, 0)
    return CheckedFeature(feature.kind, feature.name, weights, file, limit, reordering)


def check_features(ini: Ini) -> list[CheckedFeature]:
    """The features in the order of the decoder's vector: the ini's layout, then untuneable ones."""
    checked: dict[str, CheckedFeature] = {}
    for feature in ini.features:
        with blame(ini.path or "moses.ini", feature.line):
            single = feature.kind == CLASSIFIER or "path" not in feature.arguments
            if single and any(feature.kind == other.kind for other in checked.values()):
                raise InputError(f"there is a second {feature.kind}; remove one")
            checked[feature.name] = _check_feature(feature, ini)
    if ini.sparse_weights:
        name = ini.sparse_weights[0].split()[0]
        raise ini.error(f"'{name}' is the weight of a sparse feature: {USE_MOSES}", "sparse")
    layout = ini.layout
    return [checked[name] for name in (*layout, *(name for name in checked if name not in layout))]


def decoding_paths(ini: Ini) -> list[tuple[str, int]]:
    """The name and back-off size of each phrase table, in the order of [mapping]."""
    tables = [feature.name for feature in ini.features if feature.is_phrase_table]
    if not tables:
        raise InputError("has no phrase table; add a PhraseDictionaryMemory to [feature]", ini.path)
    order = []
    for path, line in enumerate(ini.options.get("mapping", ("0 T 0",))):
        words = line.split() if len(line.split()) == 3 else ["0", *line.split()]
        if words[:2] != [str(path), "T"] or len(words) != 3:
            message = f"'{line}' makes a decoding path of several steps, as factors need"
            raise ini.error(f"{message}: {USE_MOSES}", "[mapping]")
        order.append(words[2])
    if sorted(order) != sorted(map(str, range(len(tables)))):
        lines = ", ".join(f"'{n} T {n}'" for n in range(len(tables)))
        raise ini.error(f"[mapping] must use each phrase table once, as in {lines}", "[mapping]")
    sizes = " ".join(ini.options.get("decoding-graph-backoff", ())).split()
    try:
        backoff = [number(int, 0)([size]) for size in sizes] + [0] * len(order)
    except ValueError as error:
        raise ini.error(f"[decoding-graph-backoff] {error}", "[decoding-graph-backoff]") from None
    return [(tables[int(table)], size) for table, size in zip(order, backoff, strict=False)]
