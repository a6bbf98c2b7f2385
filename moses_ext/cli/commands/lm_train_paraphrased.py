"""Estimate a language model from a text and its paraphrases, which get fractional counts.

The model has Kneser-Ney smoothing on expected counts. The pairs are those that
`paraphrase --method best --pairs` writes for the same tokenised text.
"""

import argparse

from moses_ext.cli.records import add_options, settings_from
from moses_ext.lm.settings import ParaphrasedLmSettings

NAME = "lm train-paraphrased"
EXAMPLE = "moses-ext lm train-paraphrased in-domain.de --pairs pairs.tsv -o in-domain.arpa"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ParaphrasedLmSettings)


def run(args: argparse.Namespace) -> None:
    from moses_ext.lm.paraphrased import run_training

    run_training(settings_from(args, ParaphrasedLmSettings))
