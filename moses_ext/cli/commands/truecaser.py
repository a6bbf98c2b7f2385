"""Train a truecasing model on tokenised, cased text.

The model has Moses's format. Apply it with `moses-ext prepare --truecase MODEL`.
"""

import argparse

from moses_ext.cli import options

NAME = "truecaser"
EXAMPLE = "moses-ext truecaser tokens.de -o truecase-model.de"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="+", metavar="TEXT", help="tokenised text")
    options.add_output(parser, "MODEL")
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.text.truecase import train_truecaser

    train_truecaser([options.text_file(args, text) for text in args.texts], args.output)
