"""A system's folder records in preparation.json how its training text was prepared.

Raw text must be prepared in the same way before the system can translate it.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal, get_args

from moses_base.approvals import require_named
from moses_base.errors import PathArg
from moses_base.reader import Skipped, read_lines
from moses_base.stored import JsonFormat
from moses_ext import migrations
from moses_ext.languages.codes import checked_language
from moses_ext.work_folder import RESULTS, SYSTEMS, read_json

PREPARATION = "preparation.json"
RECASER = "recaser.json.gz"
_FORMAT = JsonFormat(1, "run or export the system again")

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
    folder: Path | None = field(default=None, compare=False)  # The one that records it.

    def commands(self) -> list[Sequence[str]]:
        """Return the lab's programs that translating raw text runs."""
        return list(filter(None, (self.source.tokenizer, self.source.splitter)))

    def require_named(self) -> None:
        """Refuse to run a program that only the system's folder names; see `approvals`."""
        for side in (self.source, self.target):
            for command in filter(None, (side.tokenizer, side.splitter)):
                require_named(command, Path(self.folder or "", PREPARATION))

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
            "source": side(self.source),
            "target": side(self.target),
            "recaser": name(self.recaser),
        }
        _FORMAT.save(folder / PREPARATION, record)


def truecaser_name(lang: str) -> str:
    """Return the name of a language's truecasing model in a system's folder."""
    return f"truecase-model.{lang}"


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
    if path.exists():
        with _FORMAT.open(path) as record:
            return _from_record(record, path.parent)
    system = Path(folder).resolve()
    results = read_json(system.parent.parent / RESULTS) if system.parent.name == SYSTEMS else None
    earlier = migrations.preparation_record(system, results, case_of) if results else None
    return _from_record(earlier, system) if earlier else None


def _from_record(record: dict[str, Any], folder: Path) -> Preparation:
    source, target = (_side(record[key], folder) for key in ("source", "target"))
    return Preparation(source, target, _file(record.get("recaser"), folder), folder.absolute())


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
