"""Train a classifier of straight and inverted merges, and print its held-out accuracy."""

import argparse

from moses_base.settings import options_of
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from phrase_tables.reordering.settings import ClassifierTraining, ReorderingSettings

NAME = "reordering train"
EXAMPLE = "moses-ext reordering train --source train.en --target train.de -o reordering.npz"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ClassifierTraining, omit=["alignment"])
    parser.add_argument(
        "--alignment", metavar="A", help=options_of(ClassifierTraining)["alignment"].about
    )
    add_options(parser, ReorderingSettings, title="training")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from dataclasses import asdict, astuple

    from moses_ext.cli.tables import print_table
    from phrase_tables.reordering.train import run_training

    settings = settings_from(args, ReorderingSettings)
    report = run_training(
        settings_from(args, ClassifierTraining, alignment=args.alignment, settings=settings)
    )
    if args.json:
        options.print_json(asdict(report))
        return
    rows = {"all": report.held_out, **report.by_length}
    header = ["longer block", "held-out examples", "majority %", "accuracy %"]
    print_table(header, [(name, *astuple(row)[:3]) for name, row in rows.items()])
