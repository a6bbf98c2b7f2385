"""Train a truecasing model on tokenised, cased text.

The model has Moses's format. Apply it with `moses-ext prepare --truecase MODEL`.
"""

import argparse

from moses_ext.cli.records import add_options, settings_from
from moses_ext.text.settings import TruecaserSettings

NAME = "truecaser"
EXAMPLE = "moses-ext truecaser tokens.de -o truecase-model.de"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, TruecaserSettings)


def run(args: argparse.Namespace) -> None:
    from moses_ext.text.truecase import run_truecaser_training

    run_truecaser_training(settings_from(args, TruecaserSettings))
