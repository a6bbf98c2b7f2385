"""An interim is a system while it is being adapted. Each part takes one and returns the next."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from moses_base.writer import write_text
from moses_ext.adaptation.settings import INTERIM, AdaptOptions
from moses_ext.decoder.ini.ini import Ini, read_ini
from moses_ext.decoder.ini.paths import absolute
from moses_ext.systems.system import INI
from phrase_tables.tools.mixture import Mixing

INTERIM_VERSION = 1


@dataclass(frozen=True)
class Choice:
    """A choice tells the user what a part did and why, or why it did nothing."""

    part: str
    used: bool
    reason: str


@dataclass(frozen=True)
class Pairs:
    """These are the two sides of a tokenised text, and its word links if it has any."""

    source: Path
    target: Path
    links: Path | None = None


@dataclass(frozen=True)
class DomainTable:
    """This phrase table waits to be mixed with the base system's."""

    name: str
    phrases: Path
    weight: float  # Its weight beside the base's 1, if no held-out pairs can decide it.
    reordering: Path | None = None
    text: Pairs | None = None  # What it was trained on.
    is_guessed: bool = False  # Whether a program made its source side.


@dataclass(frozen=True)
class PrunedBase:
    """These files have those entries of the base's tables that later parts need."""

    phrases: Path
    glossary: Path
    reordering: Path | None


@dataclass(frozen=True)
class Materials:
    """These are the texts and tables that parts hand on. No text has a line of `held_out`."""

    base: Path  # The ini of the system as it was given.
    in_domain: Path
    held_out: Path  # This target text picks sizes and mixture weights.
    # The in-domain target side and any source side, with the lines that were taken for `held_out`.
    whole_domain: tuple[Path, ...] = ()
    taught: Path | None = None
    train: Pairs | None = None  # The base's training text.
    inputs: tuple[Path, ...] = ()  # Source text whose guesses are to stand in the ini's own table.
    in_domain_source: Path | None = None
    pool: Path | None = None
    pool_source: Path | None = None
    tuning: tuple[Path, ...] = ()  # The source side, and then the references.
    selections: tuple[Path, ...] = ()  # The pool's best lines: the best size, then other sizes.
    ranked_pool: Pairs | None = None  # The best pairs of a parallel pool, best first.
    pruned: PrunedBase | None = None
    tables: tuple[DomainTable, ...] = ()
    aligned_tuning: Pairs | None = None
    mixing: Mixing | None = None
    lm_shares: Mapping[str, list[float]] = field(default_factory=dict)  # Of each mixed model.
    guesser: Path | None = None
    neural_lm: Path | None = None
    choices: tuple[Choice, ...] = ()

    @property
    def domain_texts(self) -> list[Path]:
        """The in-domain text, and the selection of the best size if there is one."""
        return [self.in_domain, *self.selections[:1]]

    @property
    def general_text(self) -> Path | None:
        """The widest selection, or else the pool."""
        return max(self.selections, key=lambda text: text.stat().st_size, default=self.pool)


_MATERIALS = TypeAdapter(Materials)


class Interim(NamedTuple):
    """An interim has the untuned system so far, and the materials for later parts."""

    system: Ini
    materials: Materials

    def with_materials(self, **changes: Any) -> "Interim":
        """Return the interim with some of its materials replaced."""
        return self._replace(materials=replace(self.materials, **changes))

    def noting(self, choice: Choice) -> "Interim":
        """Return the interim with one more choice."""
        return self.with_materials(choices=(*self.materials.choices, choice))

    def with_table(self, table: DomainTable) -> "Interim":
        """Return the interim with one more table that waits to be mixed."""
        return self.with_materials(tables=(*self.materials.tables, table))

    def with_newer(self, model: Path) -> "Interim":
        """Return the interim with a model in place of the last one that has its file name."""
        for feature in reversed(self.system.features):
            if Path(feature.arguments.get("path", "")).name == model.name:
                return self._replace(system=self.system.with_path(feature.name, "path", model))
        return self

    def files(self) -> set[Path]:
        """Return all files that the system and the materials name."""
        named: list[Path] = []
        json.dumps(asdict(self.materials), default=named.append)
        return {*self.system.files(), *named}

    def save(self, folder: Path) -> None:
        """Store the interim in a folder. It still opens after the folder's parent has moved."""
        self.system.write(folder / INI, movable=folder.parent)
        record = {"version": INTERIM_VERSION, **asdict(self.materials)}
        text = json.dumps(
            record, indent=1, default=lambda path: {"path": os.path.relpath(path, folder)}
        )
        write_text(folder / INTERIM, text + "\n")


def load_interim(folder: Path) -> Interim:
    """Return the interim that `Interim.save` has stored."""

    def with_paths(record: dict[str, str]) -> object:
        return absolute(folder / record["path"]) if list(record) == ["path"] else record

    record = json.loads((folder / INTERIM).read_bytes(), object_hook=with_paths)
    return Interim(read_ini(folder / INI, beside=True), _MATERIALS.validate_python(record))


class PartJob(NamedTuple):
    """A job tells a part the user's options, the folder for its files, and its threads."""

    options: AdaptOptions
    folder: Path
    threads: int


class NotApplicable(Exception):
    """A part raises this, with the reason, if it has nothing to work on."""


@dataclass(frozen=True)
class Part:
    """`run` returns the next interim, and a sentence that says what it chose and why."""

    run: Callable[[PartJob, Interim], tuple[Interim, str]]
    revision: int = 0  # Raise it when the same inputs give other outputs.
    check: Callable[[], None] = lambda: None  # It raises, before any work, if the part cannot run.
    # It trains the part's model anew on the whole in-domain text, and keeps all that was fitted.
    relearn: Callable[[PartJob, Interim], Interim] | None = None
    makes_table: bool = False  # Then it is off when `table-mixture` is.
    runs_in_moses2: bool = True
