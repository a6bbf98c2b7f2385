"""Run a finished experiment again, and say whether each figure matches.

The inputs must have their recorded checksums; other library versions get a warning. The exit code
is 1 if any figure differs. One that rests on word vectors or a neural model has a leeway, since it
can move on another processor.
"""

import argparse
from typing import TYPE_CHECKING

from moses_base.progress import log
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from moses_ext.experiment.settings import ReproduceSettings

if TYPE_CHECKING:
    from moses_ext.experiment.reproduce import Comparison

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
        figures = [
            each._asdict() | {"matches": each.matches, "fails": each.fails} for each in found
        ]
        options.print_json({"figures": figures})
    else:
        rows = [[*each[:-1], each.leeway or None, _verdict(each)] for each in found]
        print_table(["system", "figure", "recorded", "reproduced", "leeway", "matches"], rows)
    log.info("%d of %d figures match.", sum(each.matches for each in found), len(found))
    if moving := dict.fromkeys(each.system for each in found if each.leeway):
        log.info(
            "Figures of %s rest on word vectors or a neural model, and can move by their leeway on "
            "another processor.",
            ", ".join(moving),
        )
    return 1 if any(each.fails for each in found) else 0


def _verdict(figure: "Comparison") -> str:
    if figure.matches:
        return "yes"
    return "NO" if figure.fails else "within leeway"
