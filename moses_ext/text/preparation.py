"""A system's folder records in preparation.json how its training text was prepared.

Raw text must be prepared in the same way before the system can translate it.
"""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal, get_args

from moses_base.errors import InputError, PathArg, blame
from moses_base.reader import Skipped, read_lines
from moses_base.writer import write_text
from moses_ext.text.language import checked_language
from moses_ext.work_folder import RESULTS, read_json

PREPARATION = "preparation.json"
RECASER = "recaser.json.gz"
FORMAT_VERSION = 1

Case = Literal["truecase", "lowercase", "keep"]

_SAMPLE_LINES = 2000
# Lowercased corpora often hold a few stray capitals.
_MOST_CASED_SHARE = 0.01


@dataclass(frozen=True)
class Side:
    """A side says how the text of one language was prepared. Commands are lists of words."""

    language: str
    case: Case
    truecase_model: Path | None = None
    tokenizer: Sequence[str] | None = None
    splitter: Sequence[str] | None = None


@dataclass(frozen=True)
class Preparation:
    """A preparation holds both sides, and the recaser of a lowercased target if there is one."""

    source: Side
    target: Side
    recaser: Path | None = None

    def files(self) -> list[Path]:
        """Return the models that translating raw text reads."""
        return list(filter(None, (self.source.truecase_model, self.recaser)))

    def write(self, folder: Path) -> None:
        """Write the record into a system's folder. Files inside it are named relative to it."""

        def name(path: Path | None) -> str | None:
            if path is None:
                return None
            inside = path.absolute().is_relative_to(folder.absolute())
            return os.fspath(
                path.absolute().relative_to(folder.absolute()) if inside else path.absolute()
            )

        def side(given: Side) -> dict[str, Any]:
            return vars(given) | {"truecase_model": name(given.truecase_model)}

        record = {
            "format_version": FORMAT_VERSION,
            "source": side(self.source),
            "target": side(self.target),
            "recaser": name(self.recaser),
        }
        write_text(folder / PREPARATION, json.dumps(record, indent=1) + "\n")


def case_of_lines(lines: Iterable[str]) -> Case:
    """Return whether tokenised text was lowercased or has kept its capitals."""
    has_capitals = [line != line.lower() for line in islice(filter(None, lines), _SAMPLE_LINES)]
    return "keep" if sum(has_capitals) > _MOST_CASED_SHARE * len(has_capitals) else "lowercase"


def case_of(text: PathArg) -> Case:
    """Return the case of a tokenised file, judged by its first lines."""
    return case_of_lines(read_lines(text, skipped=Skipped(bad_encoding=True)))


def read_preparation(folder: PathArg) -> Preparation | None:
    """Return the preparation of the system in a folder, or None if nothing records it."""
    path = Path(folder, PREPARATION)
    if not path.exists():
        return _from_work_folder(Path(folder).resolve())
    try:
        record = json.loads("\n".join(read_lines(path)))
        if (version := record["format_version"]) > FORMAT_VERSION:
            raise InputError(f"has format {version}, from a later moses-ext; upgrade it", path)
        with blame(path):
            source, target = (_side(record[key], path.parent) for key in ("source", "target"))
        return Preparation(source, target, _file(record.get("recaser"), path.parent))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"is damaged ({cause}); run or export the system again", path) from None


def require_preparation(folder: PathArg) -> Preparation:
    """Return the preparation of the system in a folder, which must record one."""
    if preparation := read_preparation(folder):
        return preparation
    raise InputError(
        f"has no {PREPARATION}, which says how to prepare raw text; name systems/NAME of a work "
        "folder, or an export of it",
        folder,
    )


def _file(name: str | None, folder: Path) -> Path | None:
    return folder / name if name else None


def _side(record: dict[str, Any], folder: Path) -> Side:
    if record["case"] not in get_args(Case):
        raise ValueError(f"the case is none of {', '.join(get_args(Case))}")
    commands = [record.get("tokenizer"), record.get("splitter")]
    for command in filter(None, commands):
        if not isinstance(command, list) or not all(isinstance(word, str) for word in command):
            raise ValueError("a command must be a list of words")
    checked_language(record["language"])
    model = _file(record.get("truecase_model"), folder)
    return Side(record["language"], record["case"], model, *commands)


def _from_work_folder(folder: Path) -> Preparation | None:
    """Read the config in results.json, since the first release wrote no record of its own."""
    work = folder.parent.parent
    results = read_json(work / RESULTS) if folder.parent.name == "systems" else None
    if not results or folder.name not in results.get("config", {}).get("systems", {}):
        return None
    config = results["config"]
    prepare = config["prepare"]
    # The first of these corpora shows how the system's text looks.
    own_names = config["systems"][folder.name].get("corpora", {})
    names = (own_names.get(role, role) for role in ("train", "tune", "test"))
    corpus = next((name for name in names if name in config["corpora"]), None)
    readings = [step["folder"] for step in results["steps"] if step["name"] == f"read-{corpus}"]

    def side(lang: str) -> Side:
        case, model = prepare["case"], folder / f"truecase-model.{lang}"
        if corpus and config["corpora"][corpus]["tokenized"]:
            # The config's case was never applied to it, so the corpus itself must tell.
            copies = (work / reading / f"text.{lang}" for reading in readings)
            copy = next((path for path in copies if path.is_file()), None)
            case = case_of(copy) if copy else "keep"
        commands = prepare["tokenizer"].get(lang), prepare["splitter"].get(lang)
        return Side(lang, case, model if model.exists() else None, *commands)

    return Preparation(side(config["languages"]["source"]), side(config["languages"]["target"]))
