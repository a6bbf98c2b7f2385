"""Running the steps that are not done on Snakemake, and telling the user how they fare."""

import importlib.util
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from moses_base.errors import InputError, MosesExtError
from moses_base.programs import process_group
from moses_base.progress import log
from moses_base.sizes import parse_size
from moses_base.writer import write_text
from moses_ext.experiment.config.keys import Cluster
from moses_ext.experiment.costs import estimate, threads_of
from moses_ext.experiment.graph import Step
from moses_ext.work_folder import DONE, FAILED, JOB, LOG, read_json, write_json

EXECUTORS = ("local", "slurm")

_ENGINE = ".engine"
_POLL_SECONDS = 0.2
# After an interrupt, the engine gets this long to cancel its jobs.
_GRACE_SECONDS = {"local": 2, "slurm": 20}
_LOW_DISK_BYTES = 1 << 20


def check_executor(executor: str) -> None:
    """Raise if steps cannot be sent there."""
    if executor not in EXECUTORS:
        raise InputError(f"unknown executor '{executor}'; choose from {', '.join(EXECUTORS)}")
    if executor == "slurm" and not shutil.which("sbatch"):
        raise InputError("--executor slurm needs Slurm's sbatch on PATH; run on a login node")
    if executor == "slurm" and not importlib.util.find_spec("snakemake_executor_plugin_slurm"):
        raise InputError("--executor slurm needs the extra: pip install '.[slurm]' in the checkout")


def _resources(step: Step, threads: int, cluster: Cluster) -> dict[str, Any]:
    cost = estimate(step, threads)
    memory = cluster.margin * cost.memory
    if cluster.max_memory:
        memory = min(memory, parse_size(cluster.max_memory))
    named = {"slurm_partition": cluster.partition, "slurm_account": cluster.account}
    return {
        "mem_mb": int(memory / 2**20),
        "runtime": 10 + int(cluster.margin * cost.seconds / 60),
        **{key: name for key, name in named.items() if name},
    }


def _lay_out(work: Path, steps: Sequence[Step], threads: int, cluster: Cluster | None) -> None:
    # The engine keeps no state between runs: the steps' own folders say what is done.
    for name in (".snakemake", _ENGINE):
        shutil.rmtree(work / name, ignore_errors=True)
    rules = []
    for step in steps:
        for name in (DONE, FAILED, LOG):
            (work / step.folder / name).unlink(missing_ok=True)
        own = threads_of(step, threads)
        job = {"action": step.action, "arguments": step.arguments, "threads": own}
        write_json(work / step.folder / JOB, job)
        rules.append(
            {
                "rule": re.sub(r"\W", "_", step.folder),
                "folder": step.folder,
                "done": f"{step.folder}/{DONE}",
                "needs": [f"{need.folder}/{DONE}" for need in step.needs if need in steps],
                "threads": own,
                "resources": _resources(step, own, cluster) if cluster else {},
            }
        )
    write_text(
        work / _ENGINE / "steps.json", json.dumps({"python": sys.executable, "steps": rules})
    )
    write_text(work / _ENGINE / "Snakefile", Path(__file__).with_name("Snakefile").read_text())


def _command(threads: int, cluster: Cluster | None) -> list[str]:
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", f"{_ENGINE}/Snakefile"]
    command += ["--nolock", "--nocolor", "--scheduler", "greedy", "--rerun-triggers", "mtime"]
    # A finished step stands whatever becomes of the engine, which would delete its record.
    command += ["--keep-incomplete", "--drop-metadata", "--profile", "none"]
    if cluster is None:
        return [*command, "--cores", str(threads)]
    command += ["--executor", "slurm", "--jobs", str(cluster.jobs), "--latency-wait", "60"]
    command += [
        "--slurm-init-seconds-before-status-checks",
        "3",
        "--seconds-between-status-checks",
        "3",
    ]
    # Without an accounting database, sacct knows no job, and the plugin would wait for ever.
    if (
        not shutil.which("sacct")
        or subprocess.run(["sacct", "-j", "1"], capture_output=True).returncode
    ):
        command += ["--slurm-status-command", "squeue"]
    return command if cluster.account else [*command, "--slurm-no-account"]


class _Watcher:
    """Relays the steps' logs, which works the same for jobs on other machines."""

    def __init__(self, work: Path, steps: Sequence[Step]) -> None:
        self._work = work
        self._total = len(steps)
        self.open = dict.fromkeys(steps, 0)  # How much of each unfinished step's log was shown.
        self._started: set[Step] = set()
        self._failing: set[Step] = set()

    def poll(self) -> None:
        for step in [
            step for step in self.open if not any(need in self.open for need in step.needs)
        ]:
            record = read_json(self._work / step.folder / DONE)
            with suppress(FileNotFoundError), (self._work / step.folder / LOG).open("rb") as file:
                if step not in self._started:
                    self._started.add(step)
                    log.info("[%d/%d] %s", len(self._started), self._total, step.label)
                file.seek(self.open[step])
                new = file.read()
                self.open[step] += new.rfind(b"\n") + 1
                for line in new.decode(errors="replace").split("\n")[:-1]:
                    if line.startswith(("Traceback", "error: ")):
                        self._failing.add(step)  # The cause is told once, at the end.
                    if step not in self._failing:
                        log.info("    %s: %s", step.label, line)
            if record:
                del self.open[step]
                self.poll()
                return


def _failure(work: Path, unfinished: Sequence[Step]) -> MosesExtError:
    for step in unfinished:
        if failed := read_json(work / step.folder / FAILED):
            error = MosesExtError(
                f"{step.label} failed: {failed['message']}\nIts log: {work / step.folder / LOG}"
            )
            error.exit_code = failed["exit_code"]
            return error
    started = [step for step in unfinished if (work / step.folder / LOG).exists()]
    place = work / started[0].folder / LOG if started else work / _ENGINE / LOG
    if shutil.disk_usage(work).free < _LOW_DISK_BYTES:
        cause = "the disk is full; make room"
    elif started:
        cause = "it was killed, perhaps at a limit of memory or time; raise that"
    else:
        said = [line for line in place.read_text(errors="replace").splitlines() if "rror" in line]
        cause = f"{said[-1].strip() if said else 'it was killed'}; mend that"
    what = started[0].label if started else "the workflow engine"
    return MosesExtError(
        f"{what} stopped: {cause}, and run the same command again\nIts log: {place}"
    )


def run_steps(
    work: Path, steps: Sequence[Step], threads: int, lock: int, cluster: Cluster | None = None
) -> None:
    """Run these steps, here or on a cluster. No process outlives the call, or this process."""
    _lay_out(work, steps, threads, cluster)
    watcher = _Watcher(work, steps)
    grace = _GRACE_SECONDS["slurm" if cluster else "local"]
    # Idle BLAS threads would spin in every step, and busy ones change the order of sums.
    environment = {"OPENBLAS_NUM_THREADS": "1", "XDG_CACHE_HOME": str(work / _ENGINE / "cache")}
    with (work / _ENGINE / LOG).open("wb") as file, process_group(grace, [lock]) as group:
        engine = subprocess.Popen(
            _command(threads, cluster),
            cwd=work,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            env=os.environ | environment,
            process_group=group,
        )
        try:
            while engine.poll() is None and watcher.open:
                time.sleep(_POLL_SECONDS)
                watcher.poll()
        finally:
            if watcher.open:
                os.killpg(group, signal.SIGINT)
                with suppress(subprocess.TimeoutExpired):
                    engine.wait(grace)
            engine.kill()
            engine.wait()
    watcher.poll()
    if watcher.open:
        raise _failure(work, list(watcher.open))
