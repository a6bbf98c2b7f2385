"""Write a moses.ini that decodes by ITG search, with a reordering classifier.

The result is untuned, and only the embedded decoder runs it.
"""

import argparse

from moses_base.progress import log
from moses_ext.cli import options

NAME = "ini add-reordering"
EXAMPLE = "moses-ext ini add-reordering -f moses.ini --model reordering.npz -o itg.ini"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-f", "--config", required=True, metavar="moses.ini", help="the system")
    add("--model", required=True, metavar="MODEL", help="from `reordering train`")
    add("--no-lexicalised", action="store_true", help="leave out the lexicalised reordering models")
    options.add_output(parser, "NEW.ini", "the ini to write")


def run(args: argparse.Namespace) -> None:
    from moses_ext.systems.itg import add_reordering

    add_reordering(args.config, args.model, args.output, lexicalised=not args.no_lexicalised)
    log.info("The classifier's weights are untuned; with a tuning set, run `moses-ext tune`.")
