"""Combine tables by linear interpolation or by fill-up."""

import argparse

from moses_base.progress import log
from moses_ext.cli import options

NAME = "table combine"
EXAMPLE = "moses-ext table combine ted.gz europarl.gz --weights 0.7 0.3 -o phrase-table.gz"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tables", nargs="+", metavar="TABLE", help="the most trusted first")
    parser.add_argument(
        "--method", choices=["linear", "fill-up"], default="linear", help="default: linear"
    )
    parser.add_argument(
        "--weights",
        nargs="+",
        type=options.bounded(float, 0),
        metavar="W",
        help="linear: one for each table; default: equal",
    )
    parser.add_argument(
        "--skip-missing",
        action="store_true",
        help="linear: average only over the tables that have the pair, as reordering tables need",
    )
    parser.add_argument(
        "--provenance",
        action="store_true",
        help="fill-up: add a score for each later table, which marks the pairs that it gave",
    )
    options.add_output(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.tools.combine import combine_tables

    entries = combine_tables(
        [options.text_file(args, table) for table in args.tables],
        args.output,
        method=args.method,
        weights=args.weights,
        skip_missing=args.skip_missing,
        provenance=args.provenance,
    )
    log.info("wrote %s entries", f"{entries:,}")
