"""Runs one step for the workflow engine: `python -m moses_ext.experiment.running.worker FOLDER`."""

import importlib
import logging
import os
import resource
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import moses_ext
from moses_base.errors import MosesExtError
from moses_base.guard import guarded
from moses_base.progress import log
from moses_ext.experiment import actions
from moses_ext.experiment.graph import decoded
from moses_ext.work_folder import DONE, FAILED, JOB, LOG, outputs, read_json, write_json


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.messages[record.getMessage()] = None


def _cost(started: float) -> dict[str, float]:
    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    peak = own.ru_maxrss
    with suppress(OSError):  # That figure starts at the parent's, and this one does not.
        peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return {
        "seconds": round(time.monotonic() - started, 2),
        "cpu_seconds": round(sum(usage.ru_utime + usage.ru_stime for usage in (own, children)), 2),
        "peak_memory_mb": round(max(peak, children.ru_maxrss) / 1024),
    }


def _perform(folder: Path) -> None:
    started = time.monotonic()
    job = read_json(folder / JOB)
    if job is None:
        raise MosesExtError(f"{folder / JOB} is missing; start the step with `moses-ext run`")
    for leftover in folder.rglob(".*.partial"):
        leftover.unlink()
    warnings = _Warnings()
    log.addHandler(warnings)
    if job["action"] != "text.read":  # That step has said it, naming the user's own file.
        log.addFilter(lambda record: not hasattr(record, "decomposed"))
    module, _, function = job["action"].partition(".")
    action = getattr(importlib.import_module(f"{actions.__name__}.{module}"), function)
    arguments = decoded(job["arguments"], folder.parent)
    result: Any = action(actions.Job(folder, job["threads"]), **arguments)
    record = {"result": result, "warnings": list(warnings.messages), "files": outputs(folder)}
    write_json(folder / DONE, record | _cost(started) | {"version": moses_ext.__version__})


def _recording_failure(folder: Path) -> None:
    try:
        _perform(folder)
    except Exception as error:
        expected = isinstance(error, MosesExtError | OSError)
        message = str(error) if expected else f"{type(error).__name__}: {error}"
        if not expected:
            traceback.print_exc()
        code = getattr(error, "exit_code", 1)
        with suppress(MosesExtError):  # The disk may be full.
            write_json(folder / FAILED, {"message": message, "exit_code": code})
        raise MosesExtError(message) from None


def main(folder: Path) -> int:
    """Run the step, with everything that it prints going to its log."""
    with (folder / LOG).open("wb") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    # An ini's relative paths are tried from here first, so this must be the ini's kind of place.
    os.chdir(folder)
    return guarded(lambda: _recording_failure(folder))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
