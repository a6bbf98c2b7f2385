"""Train a classifier of straight and inverted merges, and print its held-out accuracy."""

import argparse

from moses_ext.cli import options, rae_options
from phrase_tables.reordering.settings import METHODS, ReorderingSettings

NAME = "reordering train"
EXAMPLE = "moses-ext reordering train --source train.en --target train.de -o reordering.npz"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--source", required=True, metavar="S", help="tokenised text")
    add("--target", required=True, metavar="T", help="its translation, line by line")
    add("--alignment", metavar="A", help="Pharaoh or GIZA++ links; else the text is aligned")
    add("--method", choices=METHODS, default="rae", help="default: rae")
    add("--start", metavar="MODEL", help="go on from this model, without a random search")
    options.add_output(parser, "MODEL", "the file to write")
    rae_options.add_settings(parser, "training", ReorderingSettings)
    options.add_seed(parser)
    options.add_threads(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from dataclasses import asdict, astuple

    from moses_ext.cli.tables import print_table
    from phrase_tables.reordering.train import train_reordering

    report = train_reordering(
        options.text_file(args, args.source),
        options.text_file(args, args.target),
        args.alignment,
        args.output,
        method=args.method,
        settings=rae_options.settings_from(args, ReorderingSettings),
        start=args.start,
        seed=args.seed,
        threads=args.threads,
    )
    if args.json:
        options.print_json(asdict(report))
        return
    rows = {"all": report.held_out, **report.by_length}
    header = ["longer block", "held-out examples", "majority %", "accuracy %"]
    print_table(header, [(name, *astuple(row)[:3]) for name, row in rows.items()])
