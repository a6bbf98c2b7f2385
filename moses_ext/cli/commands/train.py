"""Train a phrase-based system from parallel text.

Writes the phrase table, the reordering table, lex.e2f, lex.f2e and a moses.ini, as Moses's
train-model.perl does. Without --alignment, it aligns the text first.
"""

import argparse

from moses_ext.cli import options

NAME = "train"
EXAMPLE = "moses-ext train --source train.en --target train.de --lm lm.arpa -o model"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source", required=True, metavar="S", help="tokenised text")
    parser.add_argument("--target", required=True, metavar="T", help="its translation")
    parser.add_argument("--alignment", metavar="A", help="a Pharaoh or GIZA++ A3.final file")
    parser.add_argument("--fast-align", metavar="PROGRAM", help="align with the lab's fast_align")
    parser.add_argument(
        "--lm", required=True, action="append", help="a language model for moses.ini; may repeat"
    )
    parser.add_argument(
        "--max-phrase-length",
        type=options.bounded(int, 1, 100),
        default=7,
        metavar="N",
        help="default: 7",
    )
    options.add_output(parser, "DIR", "the folder to write")
    options.add_memory(parser)
    options.add_threads(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.systems.train import train_system

    train_system(
        options.text_file(args, args.source),
        options.text_file(args, args.target),
        args.lm,
        args.output,
        alignment=None if args.alignment is None else options.text_file(args, args.alignment),
        max_phrase_length=args.max_phrase_length,
        threads=args.threads,
        memory=args.memory,
        fast_align=args.fast_align,
    )
