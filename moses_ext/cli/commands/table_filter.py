"""Keep the entries of a phrase or reordering table that some input text can use."""

import argparse

from moses_base.progress import log
from moses_ext.cli import options

NAME = "table filter"
EXAMPLE = "moses-ext table filter phrase-table.gz --input test.en -o filtered.gz"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE")
    parser.add_argument(
        "--input", required=True, nargs="+", action="extend", metavar="TEXT", help="tokenised text"
    )
    options.add_output(parser)
    options.add_threads(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.tools.filter import filter_table

    inputs = [options.text_file(args, path) for path in args.input]
    table = options.text_file(args, args.table)
    kept = filter_table(table, inputs, args.output, threads=args.threads, allow_empty=False)
    log.info("kept %s entries", f"{kept:,}")
