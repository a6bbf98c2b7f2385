"""This program stands in for Slurm's `sacct`, and reports each dead job in words the engine knows.

Snakemake's plugin would wait for ever for a job that is "CANCELLED by 1000", and for a preempted
one on a cluster that does not queue such jobs again.
"""

import os
import subprocess
import sys
from collections.abc import Callable

REAL_PROGRAM = "MOSES_EXT_SACCT"


def plain_row(row: str, is_queued: Callable[[str], bool]) -> str:
    """Return a row of the form JOB|STATE with a state that the engine understands."""
    job, _, state = row.partition("|")
    if state.startswith("CANCELLED"):
        return f"{job}|CANCELLED"
    if state == "PREEMPTED" and not is_queued(job):
        return f"{job}|CANCELLED"
    return row


def _is_queued(job: str) -> bool:
    asked = subprocess.run(["squeue", "--noheader", "--jobs", job], capture_output=True, text=True)
    # Any other failure may be that of a busy controller, so the next check decides.
    return bool(asked.stdout.strip()) or (
        asked.returncode != 0 and "Invalid job" not in asked.stderr
    )


if __name__ == "__main__":
    done = subprocess.run(
        [os.environ[REAL_PROGRAM], *sys.argv[1:]], stdout=subprocess.PIPE, text=True
    )
    for line in done.stdout.splitlines():
        print(plain_row(line, _is_queued))
    sys.exit(done.returncode)
