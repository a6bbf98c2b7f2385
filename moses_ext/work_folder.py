"""A work folder holds one folder for each step, the results, and a lock.

A step's folder has `job.json` (what to do), `log`, and at the very end `step.json` (its result, its
cost, and the size, date and checksum of each file it wrote). Only a folder that agrees with its
`step.json` is done.
"""

import fcntl
import json
import os
import re
import socket
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from moses_base.checksums import checksum, remembered_checksum
from moses_base.errors import InputError, MosesExtError
from moses_base.writer import write_text
from moses_ext import migrations

WORK_VERSION = 1

# This is the content of one of the work folder's files. docs/config.md describes their keys.
Json = dict[str, Any]

JOB, LOG, DONE, FAILED = "job.json", "log", "step.json", "failed.json"
PLAN, RESULTS, REPORT = "plan.json", "results.json", "report.html"
SYSTEMS, EARLIER = "systems", "earlier"
CHECKSUMS, ENGINE = ".checksums.json", ".engine"
# A system has this key if `run --only` kept it from a run with other settings.
EARLIER_RUN = "earlier_run"
# A step's record lists under this key the files that `status --clean` has deleted.
REMOVED = "removed"

_LOCK = ".lock"
_LOCK_TEXT = re.compile(rb"(\d+ on .*\n)?")
_RECORD_KEYS: dict[str, type | tuple[type, ...]] = {
    "files": dict,
    "dates": dict,
    "checksums": dict,
    "warnings": list,
    "seconds": (int, float),
    "cpu_seconds": (int, float),
    "peak_memory_mb": (int, float),
}
# A killed run's steps hold the lock until they have ended too.
_DEAD_RUN_SECONDS = 30


def write_json(path: Path, data: Json) -> None:
    """Write one of the work folder's files, with the format's version."""
    versioned = {"format_version": WORK_VERSION, **data}
    write_text(path, json.dumps(versioned, indent=1, allow_nan=False) + "\n")


def read_json(path: Path) -> Json | None:
    """Return one of the work folder's files, or None if it is absent or damaged."""
    try:
        data = json.loads(path.read_bytes())
        version = int(data["format_version"])
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
    if version > WORK_VERSION:
        raise InputError(f"has format {version}, from a later moses-ext; upgrade to open it", path)
    return dict(data)


def find_results(path: Path) -> Json | None:
    """Return a results.json as today's release writes it, or None if the file is no such thing."""
    results = read_json(path)
    if results is None:
        return None
    try:
        migrations.upgrade_results(results)
        is_whole = all(
            Path(system["name"]).name == system["name"] and isinstance(system["files"], dict)
            for system in results["systems"]
        )
    except (KeyError, TypeError, AttributeError):
        return None
    return results if is_whole else None


def read_results(work: Path) -> Json:
    """Return the results of a finished run."""
    results = find_results(work / RESULTS)
    if results is None:
        raise InputError(f"has no readable {RESULTS}; finish `moses-ext run` first", work)
    return results


def run_of(results: Json, name: str) -> Json:
    """Return the record with the `inputs` and `steps` of the run that made a system."""
    earlier = (system.get(EARLIER_RUN) for system in results["systems"] if system["name"] == name)
    return next(earlier, None) or results


def current_systems(results: Mapping[str, Any]) -> list[Json]:
    """Return the systems that were built as the recorded config says."""
    return [system for system in results["systems"] if EARLIER_RUN not in system]


def describe_outputs(folder: Path) -> Json:
    """Return what a step's record says of the files that the step wrote."""
    own = [folder / name for name in (JOB, LOG, DONE, FAILED)]
    # The decoder builds the index of a table again whenever it needs to.
    files = {
        str(path.relative_to(folder)): path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path not in own and path.suffix != ".index"
    }
    return {
        "files": {name: path.stat().st_size for name, path in files.items()},
        "dates": {name: path.stat().st_mtime_ns for name, path in files.items()},
        "checksums": {name: checksum(path) for name, path in files.items()},
    }


def _record(folder: Path) -> Json | None:
    record = read_json(folder / DONE)
    if record is None or "result" not in record:
        return None
    migrations.upgrade_step(record, folder)
    is_whole = all(isinstance(record.get(key), kind) for key, kind in _RECORD_KEYS.items())
    return record if is_whole and isinstance(record.get(REMOVED, []), list) else None


def finished(folder: Path) -> Json | None:
    """Return the step's record, if the step is done and none of its files has changed since."""
    record = _record(folder)
    if record is None:
        return None
    kept = (name for name in record["files"] if name not in record.get(REMOVED, ()))
    return record if all(_is_as_written(folder, name, record) for name in kept) else None


def _is_as_written(folder: Path, name: str, record: Json) -> bool:
    path = folder / name
    if not path.is_file() or path.stat().st_size != record["files"][name]:
        return False
    has_its_date = path.stat().st_mtime_ns == record["dates"].get(name)
    return bool(has_its_date or remembered_checksum(path) == record["checksums"].get(name))


def _has_changed(file: Path, step: Path) -> bool:
    """Return whether a file in a step's folder is not as that step wrote it."""
    record, name = _record(step), str(file.relative_to(step))
    return record is None or (name in record["files"] and not _is_as_written(step, name, record))


def check_unchanged(work: Path, name: str, files: Iterable[Path]) -> None:
    """Refuse files of the system `name` that are no longer those that were scored in `work`."""
    results = run_of(read_results(work), name)
    inputs = {Path(found["path"]).resolve(): found["sha256"] for found in results.get("inputs", ())}
    steps = {(work / step["folder"]).resolve() for step in results.get("steps", ())}
    for file in files:
        real = file.resolve()
        is_changed_input = real in inputs and remembered_checksum(real) != inputs[real]
        if is_changed_input or any(_has_changed(real, step) for step in steps & {*real.parents}):
            message = "has changed since the system was scored; restore it, or run the config again"
            raise InputError(message, file)


def without_hashes(message: str, work: Path) -> str:
    """Call a step's file by the step's label: "lm-train's lm.arpa", not its hashed path."""
    step_folder = rf"{re.escape(str(work))}/([\w.-]+)-[0-9a-f]{{10}}/"
    return re.sub(step_folder, r"\1's ", message)


def _check_own_names(work: Path) -> None:
    """Refuse a folder in which a file of the user's has the name of one of our records."""
    has_plan = isinstance((read_json(work / PLAN) or {}).get("steps"), list)
    lock = work / _LOCK
    is_ours = {
        PLAN: has_plan,
        RESULTS: find_results(work / RESULTS) is not None,
        CHECKSUMS: has_plan,
        ENGINE: has_plan,
        _LOCK: lock.is_file() and (has_plan or _LOCK_TEXT.fullmatch(lock.read_bytes())),
    }
    for name, own in is_ours.items():
        if (work / name).is_symlink() or ((work / name).exists() and not own):
            message = f"holds {name}, which `run` did not write; move it, or name another folder"
            raise InputError(message, work)


def _try_lock(file: IO[str], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _holder_lives(file: IO[str]) -> bool:
    file.seek(0)
    process, _, host = file.read().strip().partition(" on ")
    if host != socket.gethostname() or not process.isdecimal():
        return True
    try:
        os.kill(int(process), 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True


@contextmanager
def locked(work: Path) -> Iterator[int]:
    """Hold the folder, and yield the lock's descriptor. It is freed when its holders die."""
    _check_own_names(work)
    try:
        work.mkdir(parents=True, exist_ok=True)
        file = (work / _LOCK).open("a+")
    except OSError as error:
        raise InputError(f"cannot be the work folder ({error.strerror})", work) from None
    with file:
        started = time.monotonic()
        while not _try_lock(file, fcntl.LOCK_EX):
            # `status` takes the lock for an instant, so even a living holder gets a moment.
            if time.monotonic() - started > (0.5 if _holder_lives(file) else _DEAD_RUN_SECONDS):
                file.seek(0)
                raise MosesExtError(
                    f"{work} is in use by another run (process {file.read().strip()}); "
                    "wait for it, or choose another folder with --work"
                )
            time.sleep(0.1)
        file.truncate(0)
        file.write(f"{os.getpid()} on {socket.gethostname()}\n")
        file.flush()
        yield file.fileno()


def is_locked(work: Path) -> bool:
    """Return whether a run is going on in the folder."""
    if not (work / _LOCK).exists():
        return False
    with (work / _LOCK).open() as file:
        return not _try_lock(file, fcntl.LOCK_SH)


def states(work: Path) -> list[tuple[str, str, Json]]:
    """Return the folder, state and record of each step of the last plan."""
    plan = read_json(work / PLAN)
    if plan is None or not isinstance(plan.get("steps"), list):
        raise InputError("is no work folder; `moses-ext run` makes one", work)
    live = is_locked(work)
    found = []
    for name in plan["steps"]:
        if record := finished(work / name):
            found.append((name, "done", record))
        elif record := read_json(work / name / FAILED):
            found.append((name, "failed", record))
        elif (work / name / LOG).exists():
            found.append((name, "running" if live else "stopped", {}))
        else:
            found.append((name, "waiting", {}))
    return found


def all_results(work: Path) -> list[Json]:
    """Return the results of the last run, and those that were set aside."""
    paths = (work / RESULTS, *work.glob(f"{EARLIER}/*/{RESULTS}"))
    return list(filter(None, map(find_results, paths)))


def unused_steps(work: Path) -> list[str]:
    """Return the folders of the steps that neither the last plan nor a finished system needs."""
    used = {name for name, _, _ in states(work)}
    for results in all_results(work):
        runs = (run_of(results, system["name"]) for system in results["systems"])
        used |= {step["folder"] for run in runs for step in run.get("steps", ())}
    return sorted({job.parent.name for job in work.glob(f"*/{JOB}") if read_json(job)} - used)
