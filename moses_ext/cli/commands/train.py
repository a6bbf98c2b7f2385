"""Train a phrase-based system from parallel text.

Writes the phrase table, the reordering table, lex.e2f, lex.f2e and a moses.ini, as Moses's
train-model.perl does. Without --alignment, it aligns the text first.
"""

import argparse
from pathlib import Path

from moses_base.errors import InputError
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
    from moses_ext.decoder.ini import standard_ini
    from phrase_tables.train import PHRASE_TABLE, REORDERING_TABLE, train

    if args.output == "-":
        raise InputError("train writes several files; name a folder with -o")
    for model in args.lm:
        if not Path(model).is_file():
            raise InputError("no such file; make the model with `moses-ext lm train`", model)
    folder = Path(args.output).absolute()
    models = [Path(model).absolute() for model in args.lm]
    ini = standard_ini(folder / PHRASE_TABLE, models, folder / REORDERING_TABLE)
    train(
        options.text_file(args, args.source),
        options.text_file(args, args.target),
        None if args.alignment is None else options.text_file(args, args.alignment),
        args.output,
        max_phrase_length=args.max_phrase_length,
        threads=args.threads,
        memory=args.memory,
        fast_align=args.fast_align,
    )
    ini.write(folder / "moses.ini")
