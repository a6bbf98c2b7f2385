"""Run a finished experiment again, and say whether each figure matches.

The inputs must have their recorded checksums; other library versions get a warning. The exit code
is 1 if any figure differs.
"""

import argparse

from moses_base.progress import log
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from moses_ext.experiment.settings import ReproduceSettings

NAME = "reproduce"
EXAMPLE = "moses-ext reproduce work/config/results.json --data-dir /data/ted"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ReproduceSettings)
    options.add_threads(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from moses_ext.cli.tables import print_table
    from moses_ext.experiment.reproduce import reproduce

    keys = [f"threads={args.threads or ''}", *(args.settings or ())]
    found = reproduce(settings_from(args, ReproduceSettings, settings=keys))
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
