"""Train a paraphrase detector on labelled sentence pairs.

PAIRS has tab-separated rows: 1 or 0 first, and two tokenised sentences last.
"""

import argparse

from moses_ext.cli.rae_options import add_recipe, recipe_from
from moses_ext.cli.records import add_options, settings_from
from phrase_tables.rae.settings import DetectorSettings

NAME = "detector"
EXAMPLE = "moses-ext detector pairs.tsv --text news.en -o detector.npz"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, DetectorSettings)
    add_recipe(parser, omit=("trees", "spacy", "save_model"))


def run(args: argparse.Namespace) -> None:
    from phrase_tables.rae.detection import run_detector_training

    run_detector_training(settings_from(args, DetectorSettings, recipe=recipe_from(args)))
