"""Show which steps of a work folder are done, running, waiting or failed.

It also says how much of the folder no finished system needs. --clean deletes that: the steps of
earlier settings, and the large files that only led to the systems. A finished run stays finished;
one with new steps first builds again the deleted files that come before them.
"""

import argparse
import shlex
from collections import Counter
from pathlib import Path

from moses_base.errors import InputError
from moses_ext.cli import options

NAME = "status"
EXAMPLE = "moses-ext status work/config"

_LEAST_OFFERED_BYTES = 1_000_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("work", metavar="WORK", help="a work folder")
    parser.add_argument("--clean", action="store_true", help="delete what no system needs")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.cli.tables import print_table
    from moses_ext.experiment.cleaning import clean, find_spare
    from moses_ext.work_folder import LOG, states, unused_steps

    work = Path(args.work)
    deleted = clean(work) if args.clean else 0
    steps = [
        {
            "step": name,
            "state": state,
            "seconds": record.get("seconds"),
            "error": record.get("message"),
        }
        for name, state, record in states(work)
    ]
    unused = unused_steps(work)
    try:
        spare = sum(step.bytes for step in find_spare(work))
    except (InputError, OSError):  # Only --clean must say why. A run may be replacing the files.
        spare = 0
    if args.json:
        sizes = {"spare_bytes": spare, "deleted_bytes": deleted}
        options.print_json({"steps": steps, "unused": unused, **sizes})
        return
    print_table(["step", "state", "seconds"], [list(step.values())[:3] for step in steps])
    print(", ".join(f"{n} {state}" for state, n in Counter(s["state"] for s in steps).items()))
    for step in steps:
        if step["error"]:
            print(
                f"{step['step']} failed: {step['error']}\nIts log: {work / str(step['step']) / LOG}"
            )
    if unused:
        print(f"From earlier settings, and safe to delete: {' '.join(unused)}")
    if args.clean:
        print(f"Deleted {deleted / 1e6:,.0f} MB.")
    elif spare >= _LEAST_OFFERED_BYTES:
        command = shlex.join(["moses-ext", NAME, args.work, "--clean"])
        print(f"No system needs {spare / 1e6:,.0f} MB of this folder. `{command}` deletes them.")
