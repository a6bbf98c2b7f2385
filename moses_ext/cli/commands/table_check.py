"""List the lines of a phrase or reordering table that Moses would refuse or misread.

Exits with 2 if there are any.
"""

import argparse

from moses_base.errors import InputError
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from phrase_tables.tools.settings import CheckSettings

NAME = "table check"
EXAMPLE = "moses-ext table check phrase-table.gz"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, CheckSettings)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.tools.check import run_check

    report = run_check(settings_from(args, CheckSettings))
    if args.json:
        faults = [{"line": line, "message": message} for line, message in report.faults]
        options.print_json(vars(report) | {"faults": faults})
    else:
        for line, message in report.faults:
            print(f"line {line}: {message}")
        print(f"{report.entries:,} entries with {report.scores} scores, {report.bad_lines:,} bad")
    if report.bad_lines:
        first_line, message = report.faults[0] if report.faults else (None, "the table has faults")
        raise InputError(
            f"{message} (bad lines in all: {report.bad_lines:,})", args.table, first_line
        )
