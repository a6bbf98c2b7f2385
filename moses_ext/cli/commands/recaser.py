"""Train a recaser, which gives the output of a lowercased system its capitals back.

Use it with `moses-ext translate --recaser MODEL`. A run trains one by itself.
"""

import argparse

from moses_ext.cli.records import add_options, settings_from
from moses_ext.text.settings import RecaserSettings

NAME = "recaser"
EXAMPLE = "moses-ext recaser --lang de train.de in-domain.de -o recaser.json.gz"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, RecaserSettings)


def run(args: argparse.Namespace) -> None:
    from moses_ext.text.recase import run_recaser_training

    run_recaser_training(settings_from(args, RecaserSettings))
