"""Steps, named after all that decides their result.

A step's folder ends in a hash of its action, its settings and the checksums of its inputs. So equal
steps of different systems are one step, and a step reruns exactly when that hash changes.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moses_base.errors import PathArg
from moses_ext.experiment.inputs import Inputs


@dataclass(frozen=True)
class File:
    """An input of the user's, or an output of a step."""

    path: str  # Absolute, or else within the work folder.
    key: str  # Stands for its content.
    megabytes: float = 0  # Of the text that it holds or derives from, for estimates.
    step: "Step | None" = None


@dataclass(frozen=True)
class Keyed:
    """An argument that enters the hash as `key`: a place is not its content, and some settings,
    such as a memory limit, cannot change a result."""

    value: Any
    key: Any = None


@dataclass(frozen=True, eq=False)
class Step:
    """One call of a function in `actions`, in a folder of its own."""

    folder: str
    action: str
    arguments: dict[str, Any]  # As JSON.
    needs: tuple["Step", ...]
    megabytes: float
    sizes: Mapping[str, float] = field(default_factory=dict)  # Whatever else sets its cost.

    @property
    def label(self) -> str:
        """Its name without the hash."""
        return self.folder.rpartition("-")[0]

    def file(self, name: str, megabytes: float | None = None) -> File:
        """One of its outputs."""
        size = self.megabytes if megabytes is None else megabytes
        return File(f"{self.folder}/{name}", f"{self.folder.rpartition('-')[2]}/{name}", size, self)


def _encoded(value: Any, for_key: bool) -> Any:
    if isinstance(value, File):
        return value.key if for_key else {"$file": value.path}
    if isinstance(value, Keyed):
        return _encoded(value.key if for_key else value.value, for_key)
    if isinstance(value, Mapping):
        items = ((name, _encoded(item, for_key)) for name, item in value.items())
        # Without the unset ones, so that a later release can add settings and keep the hashes.
        return {name: item for name, item in items if item is not None or not for_key}
    if isinstance(value, list | tuple):
        return [_encoded(item, for_key) for item in value]
    return value


def decoded(value: Any, work: Path) -> Any:
    """A step's arguments with each file as a path."""
    if isinstance(value, dict):
        if list(value) == ["$file"]:
            return work / value["$file"]
        return {name: decoded(item, work) for name, item in value.items()}
    return [decoded(item, work) for item in value] if isinstance(value, list) else value


def _files(value: Any) -> Iterator[File]:
    if isinstance(value, File):
        yield value
    elif isinstance(value, Keyed):
        yield from _files([value.value, value.key])
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _files(item)


class Graph:
    """The steps of one run, each after those that it needs."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self._steps: dict[str, Step] = {}

    @property
    def steps(self) -> list[Step]:
        """In the order in which they were added."""
        return list(self._steps.values())

    def file(self, path: PathArg) -> File:
        """A file of the user's."""
        found = self.inputs.add(Path(path))
        return File(found.path, found.sha256, found.text_megabytes)

    def files(self, paths: Sequence[PathArg]) -> list[File]:
        """Several files of the user's."""
        return [self.file(path) for path in paths]

    def add(
        self, label: str, action: str, sizes: Mapping[str, float] | None = None, /, **arguments: Any
    ) -> Step:
        """The step that calls `action` with these arguments. Equal calls share one step."""
        described = json.dumps([action, _encoded(arguments, True)], sort_keys=True)
        digest = hashlib.sha256(described.encode()).hexdigest()[:10]
        if digest not in self._steps:
            files = list(_files(arguments))
            needs = tuple(dict.fromkeys(file.step for file in files if file.step))
            self._steps[digest] = Step(
                f"{_ascii(label)}-{digest}",
                action,
                _encoded(arguments, False),
                needs,
                sum(file.megabytes for file in files),
                sizes or {},
            )
        return self._steps[digest]


def _ascii(label: str) -> str:
    """Step names reach the workflow engine's shell lines and Slurm."""
    return "".join(c if c.isascii() and (c.isalnum() or c in "._-") else "_" for c in label)
