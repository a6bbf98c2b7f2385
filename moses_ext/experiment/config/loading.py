"""From a YAML file and `--set` to a typed config with absolute paths and expanded grids."""

import copy
import math
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from moses_base.errors import InputError, PathArg
from moses_ext.documents import Document, assign
from moses_ext.experiment.config.keys import Config, Corpus, Decoding, System

MAX_SYSTEMS = 1000

# Names become folders and table cells.
_NAME = re.compile(r"[^\W_][\w.+-]{0,79}")


@dataclass(frozen=True)
class Experiment:
    """A config, and the document that its errors point into."""

    config: Config
    document: Document

    @property
    def work(self) -> Path:
        """The work folder."""
        assert self.config.work is not None
        return Path(self.config.work)


def _check_name(document: Document, name: str, *place: str) -> None:
    if not _NAME.fullmatch(name):
        rule = "start with a letter or digit, then have up to 79 of those or . _ + -"
        raise document.error(f"the name '{name}' must {rule}", *place)


def _grid(document: Document, name: str, settings: Any) -> Iterator[tuple[str, Any]]:
    """The systems of one entry. A grid's values are appended to its name."""
    if not isinstance(settings, dict) or "grid" not in settings:
        yield name, {} if settings is None else settings
        return
    grid = settings["grid"]
    if not isinstance(grid, dict) or not all(isinstance(v, list) and v for v in grid.values()):
        message = "needs a list of values for each key, such as paraphrase.rate: [0.2, 0.5]"
        raise document.error(message, "systems", name, "grid")
    if math.prod(map(len, grid.values())) > MAX_SYSTEMS:
        raise document.error(f"makes over {MAX_SYSTEMS:,} systems", "systems", name, "grid")
    for values in product(*grid.values()):
        point = copy.deepcopy({key: value for key, value in settings.items() if key != "grid"})
        for key, value in zip(grid, values, strict=True):
            place = ("systems", name, *assign(point, key, value))
            document.lines.setdefault(place, document.lines.get(("systems", name, "grid", key)))
        yield "-".join([name, *(str(value).lower() for value in values)]), point


def _expand_systems(document: Document) -> None:
    entries = document.data.get("systems")
    if not isinstance(entries, dict):
        return
    systems: dict[str, Any] = {}
    for entry, settings in entries.items():
        for name, point in _grid(document, entry, settings):
            _check_name(document, name, "systems", entry)
            if name in systems or len(systems) == MAX_SYSTEMS:
                message = f"makes a second system {name}, or over {MAX_SYSTEMS:,} in all"
                raise document.error(message, "systems", entry)
            document.validate(System, point, ("systems", entry))
            systems[name] = point
            for place, line in list(document.lines.items()) if name != entry else ():
                if place[:2] == ("systems", entry):
                    document.lines[("systems", name, *place[2:])] = line
    document.data["systems"] = systems


def _within(folder: Path, name: str) -> str:
    return os.path.normpath((folder / os.path.expanduser(name)).absolute())  # noqa: PTH111


def _program(folder: Path, name: str) -> str:
    """A bare name is looked up on PATH, unless the folder has such a file."""
    on_path = None if "/" in name or (folder / name).is_file() else shutil.which(name)
    return _within(Path(), on_path) if on_path else _within(folder, name)


def _resolved(config: Config, folder: Path) -> Config:
    data = Path(_within(folder, config.data_dir))

    def path(name: str | None, start: Path = folder) -> str | None:
        return name and _within(start, name)

    def corpus(entry: Corpus) -> Corpus:
        alignment = tuple(path(name, data) for name in entry.alignment)
        references = tuple(source.resolved(data) for source in entry.references)
        take = entry.take and entry.take.model_copy(
            update={"labels": path(entry.take.labels, data)}
        )
        changes = {"alignment": alignment, "references": references, "take": take}
        return entry.resolved(data).model_copy(update=changes)

    def decoder(entry: Decoding) -> Decoding:
        return entry.model_copy(update={"root": path(entry.root)}) if entry.root else entry

    def system(entry: System) -> System:
        changes: dict[str, Any] = {"decoder": decoder(entry.decoder)}
        if (step := entry.paraphrase) and step.weights:
            changes["paraphrase"] = step.model_copy(update={"weights": path(step.weights)})
        if (select := entry.select) and select.embedding_model:
            changes["select"] = select.model_copy(
                update={"embedding_model": path(select.embedding_model)}
            )
        return entry.model_copy(update=changes)

    def command(words: Sequence[str]) -> tuple[str, ...]:
        files = (path(w) if os.path.isfile(folder / w) else w for w in words[1:])  # noqa: PTH113
        return _program(folder, words[0]), *map(str, files)

    prepare = {
        "truecase_model": {
            lang: path(name) for lang, name in config.prepare.truecase_model.items()
        },
        "tokenizer": {lang: command(words) for lang, words in config.prepare.tokenizer.items()},
        "splitter": {lang: command(words) for lang, words in config.prepare.splitter.items()},
    }
    lexica = {
        name: entry.model_copy(
            update={
                "path": path(entry.path, data),
                "vectors": path(entry.vectors, data),
                "trees": tuple(path(file, data) for file in entry.trees),
                "tables": tuple(path(table, data) for table in entry.tables),
            }
        )
        for name, entry in config.lexica.items()
    }
    tools = {tool: name and _program(folder, name) for tool, name in config.tools}
    return config.model_copy(
        update={
            "data_dir": str(data),
            "work": path(config.work),
            "corpora": {name: corpus(entry) for name, entry in config.corpora.items()},
            "prepare": config.prepare.model_copy(update=prepare),
            "base": config.base.model_copy(update={"ini": path(config.base.ini, data)}),
            "decoder": decoder(config.decoder),
            "tools": config.tools.model_copy(update=tools),
            "lexica": lexica,
            "systems": {name: system(entry) for name, entry in config.systems.items()},
        }
    )


def load_document(
    document: Document, folder: Path, settings: Sequence[str], work: PathArg | None
) -> Experiment:
    """Check a document's keys and values. Its paths start from `folder`."""
    for setting in settings:
        document.set(setting)
    for key in ("data_dir", "work"):
        # Typed on the command line, a path starts from the current folder.
        typed = document.data.get(key) if document.lines.get((key,), 0) is None else None
        if isinstance(typed, str) and (key == "work" or os.path.exists(typed)):  # noqa: PTH110
            document.data[key] = _within(Path(), typed)
    if work is not None:
        document.data["work"] = _within(Path(), os.fspath(work))
    for section in ("corpora", "lexica"):
        entries = document.data.get(section)
        if isinstance(entries, dict):
            document.data[section] = {n: entry for n, entry in entries.items() if entry is not None}
            for name in entries:
                _check_name(document, name, section, name)
    _expand_systems(document)
    # A section whose keys are all commented out is as good as absent.
    document.data = {key: value for key, value in document.data.items() if value is not None}
    document.data.setdefault("work", f"work/{Path(document.path).name.partition('.')[0]}")
    return Experiment(_resolved(document.validate(Config), folder), document)


def load_config(
    path: PathArg, settings: Sequence[str] = (), work: PathArg | None = None
) -> Experiment:
    """Read a config, with `settings` of the form KEY=VALUE applied."""
    if os.path.isdir(path):  # noqa: PTH112
        raise InputError("is a folder; name the config, such as config.yaml", path)
    return load_document(Document.read(path), Path(path).parent.resolve(), settings, work)
