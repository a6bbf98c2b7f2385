"""Estimate an n-gram language model from tokenised text.

The model has interpolated modified Kneser-Ney smoothing, with the values of KenLM's lmplz.
"""

import argparse
import dataclasses

from moses_base.errors import InputError
from moses_ext.cli import options

NAME = "lm train"
EXAMPLE = "moses-ext lm train corpus.de --order 4 -o corpus.arpa"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="several are joined")
    parser.add_argument(
        "--order", type=options.bounded(int, 1, 6), default=4, metavar="N", help="default: 4"
    )
    parser.add_argument(
        "--vocab-pad",
        type=options.bounded(int, 0),
        default=0,
        metavar="N",
        help="act as if the vocabulary had N words, so that perplexities compare",
    )
    parser.add_argument("--lmplz", metavar="PROGRAM", help="let this lmplz do the work")
    options.add_output(parser, "MODEL.arpa")
    options.add_memory(parser)
    options.add_threads(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.lm.estimate import train_lm

    if args.json and args.output == "-":
        raise InputError("--json and `-o -` both need standard output; name a file for -o")
    trained = train_lm(
        [options.text_file(args, path) for path in args.text],
        args.output,
        order=args.order,
        vocab_pad=args.vocab_pad,
        threads=args.threads,
        memory=args.memory,
        lmplz=args.lmplz,
    )
    if args.json:
        options.print_json(dataclasses.asdict(trained))
