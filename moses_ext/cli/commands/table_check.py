"""List the lines of a phrase or reordering table that Moses would refuse or misread.

Exits with 2 if there are any.
"""

import argparse

from moses_base.errors import InputError
from moses_ext.cli import options

NAME = "table check"
EXAMPLE = "moses-ext table check phrase-table.gz"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE")
    parser.add_argument(
        "--scores",
        type=options.bounded(int, 1),
        metavar="N",
        help="scores in each line; default: as many as most lines have",
    )
    parser.add_argument(
        "--max-faults",
        type=options.bounded(int, 1),
        default=100,
        metavar="N",
        help="bad lines to list; default: 100",
    )
    options.add_json(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.tools.check import check_table

    table = options.text_file(args, args.table)
    report = check_table(table, scores=args.scores, max_faults=args.max_faults)
    if args.json:
        faults = [{"line": line, "message": message} for line, message in report.faults]
        options.print_json(vars(report) | {"faults": faults})
    else:
        for line, message in report.faults:
            print(f"line {line}: {message}")
        print(f"{report.entries:,} entries with {report.scores} scores, {report.bad_lines:,} bad")
    if report.bad_lines:
        line, message = report.faults[0]
        raise InputError(f"{message} (bad lines in all: {report.bad_lines:,})", table, line)
