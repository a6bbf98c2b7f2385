"""A moses.ini in memory. It holds any feature and option; each backend says what it can run."""

import glob
import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from moses_base.errors import InputError, PathArg, blame, suggest
from moses_base.reader import read_lines
from moses_base.writer import write_text
from moses_ext.decoder.ini.paths import UNWRITABLE, absolute, locate, relative_for_moses
from moses_ext.lm.loading import model_order

Weights = Mapping[str, Sequence[float]]

MAX_WEIGHT = 1e12
CLASSIFIER = "ItgReordering"  # Our own feature: a model of `reordering train`.

# Moses lists the features that depend on earlier phrases first.
_STATEFUL = ("LexicalReordering", "Distortion", "KENLM")


@dataclass(frozen=True)
class Feature:
    """One line of [feature]. `arguments` has no `name`, and its `path` is absolute."""

    kind: str
    name: str
    arguments: Mapping[str, str] = field(default_factory=dict)
    line: int | None = field(default=None, compare=False)

    @property
    def tuneable(self) -> bool:
        """Whether n-best lists show it and tuning may change its weights."""
        default = "false" if self.kind == "UnknownWordPenalty" else "true"
        return self.arguments.get("tuneable", default).lower() not in ("false", "no", "n", "0")

    @property
    def is_phrase_table(self) -> bool:
        """Whether it is a translation table, in any format."""
        return self.kind.startswith(("PhraseDictionary", "ProbingPT", "Mmsapt"))

    @property
    def is_language_model(self) -> bool:
        """Whether it is an n-gram model, of any toolkit."""
        return self.kind in ("KENLM", "SRILM", "IRSTLM")

    def text_file(self) -> Path | None:
        """The text file of a phrase or reordering table; None if it is binarised or absent."""
        if self.kind not in ("PhraseDictionaryMemory", "LexicalReordering"):
            return None
        named = (Path(self.arguments.get("path", "") + ending) for ending in ("", ".gz"))
        return next((path for path in named if os.path.isfile(path)), None)  # noqa: PTH113

    def files(self) -> list[Path]:
        """Every file of its model. A binarised one may be a folder, or several files."""
        if text := self.text_file():
            return [text]
        if "path" not in self.arguments:
            return []
        path = Path(self.arguments["path"])
        found = [path] if path.exists() else path.parent.glob(f"{glob.escape(path.name)}.*")
        inside = (file for each in found for file in (each, *each.rglob("*")))
        return sorted(file for file in inside if file.is_file())


@dataclass(frozen=True)
class Ini:
    """A system's features, weights and options. The `with_` methods return changed copies."""

    features: tuple[Feature, ...]
    weights: Mapping[str, tuple[float, ...]]
    options: Mapping[str, tuple[str, ...]]  # The lines of every other section.
    sparse_weights: tuple[str, ...] = ()
    path: PathArg | None = field(default=None, compare=False)
    # The line of each "[section]" and each weight's "Name=", for messages.
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)

    def ordered_features(self) -> list[Feature]:
        """The features in the order in which Moses prints them."""
        return sorted(self.features, key=lambda feature: feature.kind not in _STATEFUL)

    @property
    def layout(self) -> dict[str, int]:
        """The number of values of each tuneable feature, in the order of feature vectors."""
        return {
            feature.name: len(self.weights[feature.name])
            for feature in self.ordered_features()
            if feature.tuneable and feature.name in self.weights
        }

    @property
    def runs_anywhere(self) -> bool:
        """False if a path gets written relative, so that Moses must start beside the ini."""
        return not any(UNWRITABLE.search(f.arguments.get("path", "")) for f in self.features)

    def feature(self, name: str) -> Feature:
        """The feature of that name."""
        named = {feature.name: feature for feature in self.features}
        if name not in named:
            raise InputError(f"there is no feature '{name}'; {suggest(name, named)}", self.path)
        return named[name]

    def fingerprint(self) -> str:
        """A text that changes with the system, and with the size or date of any model file."""
        files = [file.stat() for feature in self.features for file in feature.files()]
        features = [(f.kind, f.name, f.arguments) for f in self.features]
        stamps = [(status.st_size, status.st_mtime_ns) for status in files]
        return repr((features, self.weights, self.sparse_weights, self.options, stamps))

    def error(self, message: str, about: str) -> InputError:
        """An error at the line of a "[section]" or "Name=", unless that was set from outside."""
        line = self.lines.get(about)
        return InputError(message, self.path if line else None, line)

    def with_weights(self, weights: Weights) -> "Ini":
        """With other weights for the features named."""
        changed = dict(self.weights)
        for name, values in weights.items():
            self.feature(name)
            if name in changed and len(values) != len(changed[name]):
                raise InputError(f"{name} has {len(changed[name])} weights, not {len(values)}")
            changed[name] = parse_weights(name, map(str, values))
        return replace(self, weights=changed)

    def with_options(self, options: Mapping[str, Sequence[str] | None]) -> "Ini":
        """With sections replaced, as Moses's flags replace them. None removes one."""
        merged = {**self.options, **options}
        return replace(
            self,
            options={name: tuple(lines) for name, lines in merged.items() if lines is not None},
            lines={key: n for key, n in self.lines.items() if key.strip("[]") not in options},
        )

    def with_arguments(self, name: str, arguments: Mapping[str, str]) -> "Ini":
        """With some arguments of one feature replaced."""
        old = self.feature(name)
        new = replace(old, arguments={**old.arguments, **arguments})
        return replace(self, features=tuple(new if f is old else f for f in self.features))

    def with_feature(
        self, kind: str, stem: str, arguments: Mapping[str, str], weights: Sequence[float]
    ) -> "Ini":
        """With one more feature at the end, named `stem` and the first free number."""
        taken = {feature.name for feature in self.features}
        name = next(name for n in range(len(taken) + 1) if (name := f"{stem}{n}") not in taken)
        added = replace(self, features=(*self.features, Feature(kind, name, arguments)))
        return added.with_weights({name: weights})

    def with_lm(self, model: PathArg, weight: float) -> "Ini":
        """With one more language model, as the last feature."""
        arguments = {"factor": "0", "path": absolute(model), "order": str(model_order(model))}
        return self.with_feature("KENLM", "LM", arguments, [weight])

    def without(self, names: Sequence[str]) -> "Ini":
        """Without these features and their weights."""
        features = tuple(feature for feature in self.features if feature.name not in names)
        weights = {name: row for name, row in self.weights.items() if name not in names}
        return replace(self, features=features, weights=weights)

    def with_table(self, table: PathArg, weights: Sequence[float]) -> "Ini":
        """With one more phrase table, as a decoding path of its own."""
        arguments = {"num-features": str(len(weights)), "path": absolute(table)}
        arguments |= {"input-factor": "0", "output-factor": "0"}
        tables = sum(feature.is_phrase_table for feature in self.features)
        mapping = [*self.options.get("mapping", ()), f"{tables} T {tables}"]
        added = self.with_feature("PhraseDictionaryMemory", "TranslationModel", arguments, weights)
        return added.with_options({"mapping": mapping})

    def write(self, path: PathArg, *, movable: PathArg | None = None) -> None:
        """Write it for Moses, with absolute paths wherever Moses can read those.

        Models inside the folder `movable` get relative paths, so that it can be moved.
        """
        folder = Path(path).absolute().parent
        sections = {name: list(lines) for name, lines in self.options.items()}
        sections["feature"] = [_feature_line(feature, folder, movable) for feature in self.features]
        sections["weight"] = [
            *(f"{name}= {' '.join(f'{w:.9g}' for w in row)}" for name, row in self.weights.items()),
            *self.sparse_weights,
        ]
        blocks = ("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())
        write_text(path, "\n".join(blocks))


def _feature_line(feature: Feature, folder: Path, movable: PathArg | None) -> str:
    arguments = {"name": feature.name, **feature.arguments}
    path = arguments.get("path", "")
    if UNWRITABLE.search(path) or (movable and Path(path).is_relative_to(absolute(movable))):
        arguments["path"] = relative_for_moses(feature.text_file() or Path(path), folder)
    return " ".join([feature.kind, *(f"{key}={value}" for key, value in arguments.items())])


def parse_weights(name: str, words: Iterable[str]) -> tuple[float, ...]:
    """The weights of one feature."""
    weights = []
    for word in words:
        try:
            weights.append(float(word))
        except ValueError:
            weights.append(math.nan)
        if not abs(weights[-1]) <= MAX_WEIGHT:
            raise InputError(f"the weight '{word}' of {name} is not a number such as 0.25")
    return tuple(weights)


def parse_arguments(words: Iterable[str], folder: Path, beside: bool = False) -> dict[str, str]:
    """A feature's `key=value` words. `path` is sought in the current folder, then in `folder`."""
    arguments = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not (key and equals and value):
            raise InputError(f"expected key=value, not '{word}'; paths cannot hold spaces")
        if key in arguments:
            raise InputError(f"'{key}' is given twice; keep one")
        arguments[key] = value
    if path := arguments.get("path"):
        arguments["path"] = locate(path, folder, beside)
    return arguments


def _sections(path: PathArg) -> tuple[dict[str, list[tuple[int, str]]], dict[str, int]]:
    sections: dict[str, list[tuple[int, str]]] = {}
    lines: dict[str, int] = {}
    current = None
    for number, text in enumerate(read_lines(path, "fields"), 1):
        text = text.partition("#")[0].strip()
        if text.startswith("[") and text.endswith("]"):
            current = sections.setdefault(text[1:-1].strip(), [])
            lines.setdefault(f"[{text[1:-1].strip()}]", number)
        elif text and current is None:
            raise InputError(
                "expected a section such as [feature]; is it a moses.ini?", path, number
            )
        elif text and current is not None:
            current.append((number, text))
    if not sections:
        raise InputError("has no sections; is it a moses.ini?", path)
    return sections, lines


def read_ini(path: PathArg, *, beside: bool = False) -> Ini:
    """Read a moses.ini. With `beside`, relative paths start from its own folder only."""
    sections, lines = _sections(path)
    features: dict[str, Feature] = {}
    unnamed: Counter[str] = Counter()
    for number, text in sections.pop("feature", []):
        with blame(path, number):
            kind, *words = text.split(" ")
            arguments = parse_arguments(words, Path(path).parent, beside)
            name = arguments.pop("name", None)
            if name is None:
                name = f"{kind}{unnamed[kind]}"
                unnamed[kind] += 1
            if name in features:
                raise InputError(f"two features are named {name}; rename one")
            features[name] = Feature(kind, name, arguments, number)
    weights = {}
    sparse = []
    for number, text in sections.pop("weight", []):
        with blame(path, number):
            label, *words = text.split(" ")
            name = label.removesuffix("=")
            if name == label and label.partition("=")[0] not in features:
                sparse.append(text)
                lines.setdefault("sparse", number)
            elif name == label:
                raise InputError(f"write weights as '{label.partition('=')[0]}= 0.2 0.3'")
            elif name not in features:
                raise InputError(f"there is no feature '{name}'; {suggest(name, features)}")
            elif name in weights:
                raise InputError(f"{name} has weights on line {lines[label]} already; keep one")
            else:
                weights[name], lines[label] = parse_weights(name, words), number
    options = {name: tuple(text for _, text in body) for name, body in sections.items()}
    return Ini(tuple(features.values()), weights, options, tuple(sparse), path, lines)


def standard_ini(
    phrase_table: PathArg,
    language_models: Sequence[PathArg],
    reordering_table: PathArg | None = None,
    *,
    table_scores: int = 4,
    distortion_limit: int = 6,
) -> Ini:
    """An untuned system with the features and weights that Moses's training gives it."""
    ini = Ini((), {}, {"input-factors": ("0",), "distortion-limit": (str(distortion_limit),)})
    for kind, weight in (("UnknownWordPenalty", 1), ("WordPenalty", -1), ("PhrasePenalty", 0.2)):
        ini = ini.with_feature(kind, kind, {}, [weight])
    ini = ini.with_table(phrase_table, [0.2] * table_scores)
    if reordering_table is not None:
        arguments = {"num-features": "6", "type": "wbe-msd-bidirectional-fe-allff"}
        arguments |= {"input-factor": "0", "output-factor": "0", "path": absolute(reordering_table)}
        ini = ini.with_feature("LexicalReordering", "LexicalReordering", arguments, [0.3] * 6)
    ini = ini.with_feature("Distortion", "Distortion", {}, [0.3])
    for model in language_models:
        ini = ini.with_lm(model, 0.5 / len(language_models))
    return ini
