"""A work folder: its lock, and the state of each step's folder in it.

A step's folder has `job.json` (what to do), `log`, and at the very end `step.json` (its result, its
cost, and the size of each file it wrote). Only a folder that agrees with its `step.json` is done.
"""

import fcntl
import json
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from moses_base.errors import InputError, MosesExtError
from moses_base.writer import write_text

WORK_VERSION = 1

JOB, LOG, DONE, FAILED = "job.json", "log", "step.json", "failed.json"
PLAN, RESULTS = "plan.json", "results.json"

_LOCK = ".lock"
# A killed run's steps hold the lock until they have ended too.
_DEAD_RUN_SECONDS = 30


def write_json(path: Path, data: dict[str, Any]) -> None:
    """Write one of the work folder's files, with the format's version."""
    versioned = {"format_version": WORK_VERSION, **data}
    write_text(path, json.dumps(versioned, indent=1, allow_nan=False) + "\n")


def read_json(path: Path) -> dict[str, Any] | None:
    """One of the work folder's files; None if it is absent or damaged."""
    try:
        data = json.loads(path.read_bytes())
        version = int(data["format_version"])
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
    if version > WORK_VERSION:
        raise InputError(f"has format {version}, from a later moses-ext; upgrade to open it", path)
    return dict(data)


def read_results(work: Path) -> dict[str, Any]:
    """The results of a finished run."""
    results = read_json(work / RESULTS)
    if results is None or "systems" not in results:
        raise InputError(f"has no readable {RESULTS}; finish `moses-ext run` first", work)
    return results


def outputs(folder: Path) -> dict[str, int]:
    """The size of each file that a step's action wrote."""
    own = (JOB, LOG, DONE, FAILED)
    files = sorted(path for path in folder.iterdir() if path.is_file() and path.name not in own)
    return {path.name: path.stat().st_size for path in files}


def finished(folder: Path) -> dict[str, Any] | None:
    """The step's record, if it is done and none of its files was lost or cut since."""
    record = read_json(folder / DONE)
    return record if record and record["files"].items() <= outputs(folder).items() else None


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
    """Whether a run is going on in the folder."""
    if not (work / _LOCK).exists():
        return False
    with (work / _LOCK).open() as file:
        return not _try_lock(file, fcntl.LOCK_SH)


def states(work: Path) -> list[tuple[str, str, dict[str, Any]]]:
    """The folder, state and record of each step of the last plan."""
    plan = read_json(work / PLAN)
    if plan is None:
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
