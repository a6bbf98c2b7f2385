"""Mix language models linearly, with weights fitted on dev text.

It prints each model's weight. With -o it also writes the mixture as one ARPA file, for which all
the models must be ARPA files.
"""

import argparse

from moses_base.errors import InputError
from moses_base.progress import log
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from moses_ext.lm.settings import MixSettings

NAME = "lm mix"
EXAMPLE = "moses-ext lm mix in-domain.arpa selected.arpa --dev dev.de -o mixed.arpa"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, MixSettings)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.lm.mix import BinaryModelError, run_mixing

    if args.json and args.output == "-":
        raise InputError("--json and `-o -` both need standard output; name a file for -o")
    try:
        _show(args, run_mixing(settings_from(args, MixSettings)))
    except BinaryModelError as error:
        _show(args, error.weights)
        raise


def _show(args: argparse.Namespace, weights: list[float]) -> None:
    if args.json:
        options.print_json({"models": args.models, "weights": weights})
        return
    show = log.info if args.output == "-" else print
    for model, weight in zip(args.models, weights, strict=True):
        show(f"{weight:.6f}\t{model}")
