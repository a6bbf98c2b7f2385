"""Train a neural language model for reranking. It needs PyTorch.

Use it with `tune --n-best-feature 'neural-lm model=MODEL.npz'`.
"""

import argparse
from dataclasses import asdict

from moses_base.progress import log
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from moses_ext.lm.neural import require_torch
from moses_ext.lm.neural.settings import NeuralLmSettings

NAME = "lm train-neural"
EXAMPLE = "moses-ext lm train-neural selected.de in-domain.de --dev dev.de -o neural.npz"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, NeuralLmSettings)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    settings = settings_from(args, NeuralLmSettings)
    require_torch()
    from moses_ext.lm.neural.training import train_neural_lm

    trained = train_neural_lm(settings)
    if trained.perplexity is not None:
        log.info("perplexity on the dev text: %.1f", trained.perplexity)
    if args.json:
        options.print_json(asdict(trained))
