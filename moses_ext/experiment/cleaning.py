"""Cleaning deletes the files of those steps from which no finished system reads anything.

Only a file that a step's record lists, and that is still as the step wrote it, can go.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from moses_base.errors import InputError
from moses_ext.systems.system import INI, read_system
from moses_ext.work_folder import (
    DONE,
    EARLIER,
    JOB,
    LOG,
    REMOVED,
    SYSTEMS,
    all_results,
    finished,
    locked,
    run_of,
    states,
    unused_steps,
    write_json,
)

# Smaller files of a step that is in use stay. Among them is all that results and reports come from.
_SMALLEST_SPARE_BYTES = 1_000_000


class Spare(NamedTuple):
    """These files of one step can go. If the step is unused, so can its record."""

    folder: Path
    names: list[str]
    is_unused: bool

    def files(self) -> list[Path]:
        """Return the files with their indexes."""
        paths = (path for name in self.names for path in _with_indexes(self.folder / name))
        return [path for path in paths if path.is_file() and not path.is_symlink()]

    @property
    def bytes(self) -> int:
        """The room that they take. A file with several names counts for each in part."""
        return sum(status.st_size // status.st_nlink for status in map(Path.stat, self.files()))


def _needed_files(work: Path) -> Iterator[Path]:
    """Yield what today's and earlier systems read or link to, and what their runs were given."""
    for folder in (*work.glob(f"{SYSTEMS}/*/"), *work.glob(f"{EARLIER}/*/")):
        yield from folder.iterdir()
        if (folder / INI).exists():
            yield from read_system(folder / INI).files()
    for results in all_results(work):
        for run in (run_of(results, system["name"]) for system in results["systems"]):
            yield from (Path(given["path"]) for given in run.get("inputs", ()))


def _with_indexes(file: Path) -> list[Path]:
    return [file, Path(f"{file}.index"), Path(f"{file}.stamp.index")]


def _is_spare(file: Path, needed: set[Path]) -> bool:
    """Return whether nothing needs the file, its index or its folder. A link may lead anywhere."""
    return file.resolve() == file and needed.isdisjoint([*_with_indexes(file), *file.parents])


def find_spare(work: Path) -> list[Spare]:
    """Return what can be deleted. While steps are still to do, that is only the unused steps."""
    try:
        needed = {file.resolve() for file in _needed_files(work)}
    except InputError as error:
        message = f"nothing can be deleted, for a system cannot be read: {error}"
        raise InputError(message, work) from None
    unused, is_complete = unused_steps(work), all(state == "done" for _, state, _ in states(work))
    found = []
    for folder in sorted(job.parent for job in work.glob(f"*/{JOB}")):
        record = None if folder.is_symlink() else finished(folder)
        if record is None or not (is_complete or folder.name in unused):
            continue
        names = [name for name in record["files"] if name not in record.get(REMOVED, ())]
        if not all(_is_spare(folder.resolve() / name, needed) for name in names):
            continue  # If this step had to run again, a system would wait for its other files.
        if folder.name in unused:
            found.append(Spare(folder, names, is_unused=True))
        elif large := [name for name in names if record["files"][name] >= _SMALLEST_SPARE_BYTES]:
            found.append(Spare(folder, large, is_unused=False))
    return found


def clean(work: Path) -> int:
    """Delete all that `find_spare` finds, and return its bytes."""
    states(work)  # It refuses any other folder before the lock is written.
    with locked(work):
        spare = find_spare(work)
        freed = sum(step.bytes for step in spare)
        for step in spare:
            _delete(step)
    return freed


def _delete(step: Spare) -> None:
    record = finished(step.folder)
    if record is None:
        return
    write_json(step.folder / DONE, record | {REMOVED: [*record.get(REMOVED, ()), *step.names]})
    for file in step.files():
        file.unlink()
    if step.is_unused:
        for name in (LOG, DONE, JOB):
            (step.folder / name).unlink(missing_ok=True)
        folders = {folder for name in record["files"] for folder in Path(name).parents}
        for folder in sorted(folders | {Path()}, reverse=True):
            with suppress(OSError):  # A file of the user's keeps its folder.
                (step.folder / folder).rmdir()
