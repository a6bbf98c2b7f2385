"""Run a finished experiment again, and say whether each figure matches.

The inputs must have their recorded checksums; other library versions get a warning. The exit code
is 1 if any figure differs.
"""

import argparse

from moses_base.progress import log
from moses_ext.cli import options

NAME = "reproduce"
EXAMPLE = "moses-ext reproduce work/config/results.json --data-dir /data/ted"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", metavar="WORK/results.json", help="of the run to repeat")
    add("--work", metavar="DIR", help="where to run; default: WORK/reproduced")
    add("--data-dir", metavar="DIR", help="where the files of the config's data_dir are now")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="as for `run`")
    add("--executor", choices=["local", "slurm"], default="local", help="default: local")
    options.add_threads(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from moses_ext.cli.tables import print_table
    from moses_ext.experiment.reproduce import reproduce

    settings = [f"threads={args.threads or ''}", *args.set]
    found = reproduce(
        args.results,
        work=args.work,
        data_dir=args.data_dir,
        settings=settings,
        executor=args.executor,
    )
    if args.json:
        options.print_json(
            {"figures": [each._asdict() | {"matches": each.matches} for each in found]}
        )
    else:
        rows = [[*each, "yes" if each.matches else "NO"] for each in found]
        print_table(["system", "figure", "recorded", "reproduced", "matches"], rows)
    differing = sum(not each.matches for each in found)
    log.info("%d of %d figures match.", len(found) - differing, len(found))
    return int(differing > 0)
