"""Mix language models linearly, with weights fitted on dev text.

Prints each model's weight. With -o it also writes the mixture as one ARPA file, for which all the
models must be ARPA files.
"""

import argparse

from moses_base.errors import InputError
from moses_base.progress import log
from moses_ext.cli import options

NAME = "lm mix"
EXAMPLE = "moses-ext lm mix in-domain.arpa selected.arpa --dev dev.de -o mixed.arpa"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", nargs="+", metavar="MODEL", help="ARPA files or KenLM binaries")
    parser.add_argument("--dev", required=True, metavar="TEXT", help="tokenised text to fit on")
    parser.add_argument("-o", "--output", metavar="MODEL.arpa", help="the mixture to write")
    options.add_threads(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.lm.mix import BinaryModelError, mix_lms, mixture_weights

    if args.json and args.output == "-":
        raise InputError("--json and `-o -` both need standard output; name a file for -o")
    dev = options.text_file(args, args.dev)
    if args.output is None:
        _show(args, mixture_weights(args.models, dev))
        return
    try:
        _show(args, mix_lms(args.models, dev, args.output, threads=args.threads))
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
