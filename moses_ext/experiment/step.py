"""A step is one unit of a workflow. Its class states its arguments, outputs, cost and revision."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from moses_base.registry import Registry
from moses_base.settings import NoSettings, Settings

if TYPE_CHECKING:
    from moses_ext.experiment.draft import SystemDraft
    from moses_ext.experiment.graph import Node

Value = TypeVar("Value")
Stage = Literal["system", "tuning", "test"]


@dataclass(frozen=True)
class File:
    """A file is an input of the user's or an output of a step. It can stand for any path."""

    path: str  # It is absolute, but for a step's output before the run: that is in the work folder.
    key: object = None  # This stands for the file's content in hashes.
    megabytes: float = 0  # The size of the text that it holds or derives from, for estimates.
    node: "Node | None" = None  # The step that writes it.

    def __fspath__(self) -> str:
        return self.path

    def __str__(self) -> str:
        return self.path


@dataclass(frozen=True)
class Keyed(Generic[Value]):
    """This argument enters the hash as `key`, because its value names places and not content."""

    value: Value
    key: object = None


class Rate(NamedTuple):
    """A rate is what a step costs for each megabyte of the text that it reads."""

    cpu_seconds: float = 0.01
    memory_mb: float = 0
    disk_mb: float = 0
    parallel: bool = False  # Whether it can use several threads.


@dataclass(frozen=True)
class Job:
    """A job says where a step runs and on how many threads. `job / name` is an output's path."""

    folder: Path
    threads: int

    def __truediv__(self, name: str) -> Path:
        return self.folder / name


def unhashed(default: Any = MISSING) -> Any:
    """Declare a step's argument that cannot change its result, such as a limit on memory."""
    return field(default=default, metadata={"hashed": False})


def job_settings(
    *, always: Sequence[str] = (), flat: bool = True, stored_as: Mapping[str, str] | None = None
) -> Any:
    """Declare the argument that holds a job's settings record.

    A setting enters the hash if it differs from its default or is listed in `always`. The output
    files, the threads and the memory never do. `flat` hashes them as the step's own arguments.
    `stored_as` gives the name that a setting has in hashes, if that is not its own.
    """
    return field(metadata={"always": tuple(always), "flat": flat, "stored_as": stored_as or {}})


@dataclass(frozen=True, kw_only=True)
class Step(ABC):
    """Every step derives from this class, as a frozen dataclass whose fields are its arguments.

    An argument is a `File`, a `Keyed`, a plain value, a record, or a list or mapping of those. One
    with a default enters the hash only when it differs from that default, so a later release can
    add arguments without running old steps again.
    """

    ACTION: ClassVar[str]  # Its name in the registry. Work folders store it, so it never changes.
    REVISION: ClassVar[int] = 0  # Raise it when the same arguments give other outputs.
    COST: ClassVar[Rate] = Rate()
    OUTPUTS: ClassVar[tuple[str, ...]] = ()  # The files that it always writes, the main one first.
    READS_ORIGINALS: ClassVar[bool] = (
        False  # Whether it reads the text files as the user saved them.
    )

    @property
    def revision(self) -> int:
        """The revision for these arguments, where a change of the code affects only some."""
        return self.REVISION

    @abstractmethod
    def run(self, job: Job) -> object:
        """Write the outputs into the job's folder. Return None, or a record for results.json."""

    def plugins(self) -> Sequence[tuple[Registry[Any], str]]:
        """Return the registry and the name of each part used. Their revisions enter the hash."""
        return ()


@dataclass(frozen=True, kw_only=True)
class OptionalStep(Step):
    """A system asks for an optional step by a key of its config.

    Each one can be named under the system's `steps`. A built-in one also has `CONFIG_KEY` as a key
    of the system itself.
    """

    CONFIG_KEY: ClassVar[str | None] = None
    CONFIG: ClassVar[type[Settings]] = NoSettings  # Its keys are the fields with `in_config`.
    # "system" comes before tuning, "tuning" may take its place, and "test" follows the translation.
    STAGE: ClassVar[Stage] = "system"

    @classmethod
    def summary(cls) -> str:
        """Return the first line of the step's docstring, which describes its key in the docs."""
        return (cls.__doc__ or "").partition("\n")[0]

    @classmethod
    @abstractmethod
    def apply(cls, draft: "SystemDraft", options: "ConfigOptions") -> None:
        """Add the step to the draft's graph, and change the draft to use what it makes."""


class ConfigOptions(dict[str, Any]):
    """These are the keys that a config sets for a job, ready to be keywords of its record."""
