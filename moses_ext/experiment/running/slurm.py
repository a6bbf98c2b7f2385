"""These functions tell the workflow engine how to send steps to Slurm."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

from moses_base.errors import InputError
from moses_base.sizes import parse_size
from moses_base.writer import write_text
from moses_ext.experiment.config.keys import Cluster
from moses_ext.experiment.costs import Cost
from moses_ext.experiment.running import sacct

_SPARE_MINUTES = 10
_SECONDS_BETWEEN_CHECKS = "3"
_SACCT_SCRIPT = f'#!/bin/sh\nexec "$MOSES_EXT_PYTHON" -P -m {sacct.__name__} "$@"\n'


def check_slurm() -> None:
    """Refuse to go on if steps cannot be sent to Slurm."""
    if not shutil.which("sbatch"):
        raise InputError("--executor slurm needs Slurm's sbatch on PATH; run on a login node")
    if not importlib.util.find_spec("snakemake_executor_plugin_slurm"):
        raise InputError("--executor slurm needs the extra: pip install '.[slurm]' in the checkout")


def resources(cost: Cost, cluster: Cluster) -> dict[str, int | str]:
    """Return what a step of that cost asks Slurm for."""
    memory = cluster.margin * cost.memory
    if cluster.max_memory:
        memory = min(memory, parse_size(cluster.max_memory))
    named = {"slurm_partition": cluster.partition, "slurm_account": cluster.account}
    return {
        "mem_mb": int(memory / 2**20),
        "runtime": _SPARE_MINUTES + int(cluster.margin * cost.seconds / 60),
        **{key: name for key, name in named.items() if name},
    }


def engine_options(cluster: Cluster) -> list[str]:
    """Return Snakemake's options for the cluster."""
    options = ["--executor", "slurm", "--jobs", str(cluster.jobs), "--latency-wait", "60"]
    options += ["--slurm-init-seconds-before-status-checks", _SECONDS_BETWEEN_CHECKS]
    options += ["--seconds-between-status-checks", _SECONDS_BETWEEN_CHECKS]
    # Without an accounting database, sacct knows no job, and the plugin would wait for ever.
    has_accounting = (
        shutil.which("sacct")
        and subprocess.run(["sacct", "-j", "1"], capture_output=True).returncode == 0
    )
    if not has_accounting:
        options += ["--slurm-status-command", "squeue"]
    return options if cluster.account else [*options, "--slurm-no-account"]


def engine_environment(folder: Path) -> dict[str, str]:
    """Put our `sacct` into the folder, and return the variables that make the engine call it."""
    real = shutil.which("sacct")
    if real is None:
        return {}
    write_text(folder / "sacct", _SACCT_SCRIPT)
    (folder / "sacct").chmod(0o755)
    return {
        "PATH": os.pathsep.join([str(folder), os.environ["PATH"]]),
        "MOSES_EXT_PYTHON": sys.executable,
        sacct.REAL_PROGRAM: real,
    }
