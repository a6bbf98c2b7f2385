"""Remove duplicates, foreign lines, noise and test lines from text or pairs.

It reads all that `corpus convert` does, and prints how many lines each rule removed.
"""

import argparse
import sys

from moses_base.errors import InputError
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from moses_ext.corpus.settings import CleanSettings

NAME = "corpus clean"
EXAMPLE = "moses-ext corpus clean papers.txt --lang de --thesis-filter --exclude test.de -o pool.de"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, CleanSettings)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.corpus.convert import run_conversion

    if args.json and "-" in (args.output, args.removed):
        raise InputError("--json needs standard output for itself; name a file with -o")
    result = run_conversion(settings_from(args, CleanSettings))
    if args.json:
        options.print_json({"kept": result.kept, "removed": result.removed})
    else:
        print(result.table(), file=sys.stderr if "-" in (args.output, args.removed) else sys.stdout)
