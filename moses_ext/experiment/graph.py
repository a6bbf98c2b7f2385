"""The graph holds the steps of a run, each named after all that decides its result.

A step's folder ends in a hash of its action, its revision, its settings and the checksums of its
inputs. So equal steps of different systems are one step, and a step runs again exactly when that
hash changes.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from moses_base.errors import PathArg
from moses_base.registry import Registry
from moses_ext.experiment.arguments import files_in, for_hash
from moses_ext.experiment.inputs import Input, Inputs
from moses_ext.experiment.step import File, Step
from moses_ext.experiment.steps import STEPS
from moses_ext.work_folder import JOB

_DIGEST_LENGTH = 10


@dataclass(frozen=True, eq=False)
class Node:
    """A node is a step with its place in the graph."""

    step: Step = field(repr=False)  # Printing it would print every step before it, many times.
    label: str  # What messages call it.
    folder: str  # Its name in the work folder.
    needs: tuple["Node", ...] = field(repr=False)
    inputs: tuple[Input, ...]  # The user's files that it reads, also through a moses.ini.
    megabytes: float  # The text that it reads.
    extra_seconds: float  # The processor time that its rate does not cover, such as decoding.

    def file(self, name: str | None = None, megabytes: float | None = None) -> File:
        """Return one of its outputs: the main one, unless another is named."""
        name = name or self.step.OUTPUTS[0]
        size = self.megabytes if megabytes is None else megabytes
        return File(f"{self.folder}/{name}", f"{self.folder[-_DIGEST_LENGTH:]}/{name}", size, self)


class Graph:
    """A graph holds the steps of one run, each after those that it needs."""

    def __init__(self, work: Path) -> None:
        self.inputs = Inputs(work)
        self.plugins: dict[str, str] = {}  # The version of each outside package that is used.
        self._nodes: dict[str, Node] = {}
        self._models: set[str] = set()
        # A step keeps the folder that it has, whatever its system is called now.
        jobs = sorted(work.glob(f"*/{JOB}"), key=lambda job: job.stat().st_mtime)
        self._folders = {job.parent.name[-_DIGEST_LENGTH:]: job.parent.name for job in jobs}

    @property
    def nodes(self) -> list[Node]:
        """The steps, in the order in which they were added."""
        return list(self._nodes.values())

    def file(self, path: PathArg) -> File:
        """Return a file of the user's. A folder counts by the content of all its files."""
        if Path(path).is_dir():
            inside = sorted(file for file in Path(path).rglob("*") if file.is_file())
            if inside:
                return File(str(path), self.files(inside))
        found = self.inputs.add(Path(path))
        return File(found.path, found.sha256, found.text_megabytes)

    def files(self, paths: Sequence[PathArg]) -> list[File]:
        """Return several files of the user's."""
        return [self.file(path) for path in paths]

    def model(self, path: PathArg) -> File:
        """Return a file of the user's that a moses.ini names, so that later steps read it too."""
        file = self.file(path)
        self._models.add(file.path)
        return file

    def add(self, label: str, step: Step, extra_seconds: float = 0) -> Node:
        """Add a step and return its node. Equal steps share one node."""
        revisions = self._identity(STEPS, step.ACTION, step.revision) | self.revisions(
            step.plugins()
        )
        described = [step.ACTION, for_hash(step), *([revisions] if revisions else [])]
        text = json.dumps(described, sort_keys=True)
        digest = hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]
        if digest not in self._nodes:
            self._nodes[digest] = self._node(step, label, digest, extra_seconds)
        return self._nodes[digest]

    def _node(self, step: Step, label: str, digest: str, extra_seconds: float) -> Node:
        files = list(files_in(step))
        needs = tuple(dict.fromkeys(file.node for file in files if file.node))
        own = (self.inputs.files.get(Path(file.path)) for file in files if file.node is None)
        models = (each for need in needs for each in need.inputs if each.path in self._models)
        # The label reaches the shell lines of the workflow engine and of Slurm.
        label = re.sub(r"[^A-Za-z0-9._-]", "_", label)
        return Node(
            step=step,
            label=label,
            folder=self._folders.get(digest, f"{label}-{digest}"),
            needs=needs,
            inputs=tuple(dict.fromkeys([*filter(None, own), *models])),
            megabytes=sum(file.megabytes for file in files),
            extra_seconds=extra_seconds,
        )

    def revisions(self, parts: Iterable[tuple[Registry[Any], str]]) -> dict[str, object]:
        """Return what identifies the code of these parts, and note the packages they come from."""
        identities: dict[str, object] = {}
        for registry, name in parts:
            identities |= self._identity(registry, name, registry[name].revision)
        return identities

    def _identity(self, registry: Registry[Any], name: str, revision: int) -> dict[str, object]:
        """Return a part's entry in a hash. One of our own has none while its revision is 0."""
        # A plugin's helper steps need no entry point of their own.
        claim = registry.claim(name) if name in registry else None
        if claim and claim.version:
            self.plugins[claim.package] = claim.version
            return {f"{registry.group}:{name}": [claim.package, revision]}
        return {f"{registry.group}:{name}": revision} if revision else {}


def resized(file: File, megabytes: float) -> File:
    """Return the file with another size for estimates."""
    return replace(file, megabytes=megabytes)
