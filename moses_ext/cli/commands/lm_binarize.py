"""Write an ARPA model as one of KenLM's binary files.

A binary file loads at once, in our decoder and in Moses. Keep the ARPA file for `lm mix`.
"""

import argparse
import dataclasses

from moses_base.errors import InputError
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from moses_ext.lm.settings import BinarizeSettings

NAME = "lm binarize"
EXAMPLE = "moses-ext lm binarize corpus.arpa -o corpus.binary"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, BinarizeSettings)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.lm.binarize import run_binarizing

    if args.json and args.output == "-":
        raise InputError("--json and `-o -` both need standard output; name a file for -o")
    written = run_binarizing(settings_from(args, BinarizeSettings))
    if args.json:
        options.print_json(dataclasses.asdict(written))
