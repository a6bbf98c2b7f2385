"""Train a paraphrase detector on labelled sentence pairs.

PAIRS has tab-separated rows: 1 or 0 first, and two tokenised sentences last.
"""

import argparse

from moses_ext.cli import options, rae_options

NAME = "detector"
EXAMPLE = "moses-ext detector pairs.tsv --text news.en -o detector.npz"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pairs", metavar="PAIRS")
    parser.add_argument(
        "--text", nargs="+", action="extend", default=[], metavar="T", help="more text for the RAE"
    )
    rae_options.add_recipe(parser)
    options.add_output(parser, "DETECTOR", "the file to write")
    options.add_seed(parser)
    options.add_threads(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.rae.detection import train_detector

    train_detector(
        options.text_file(args, args.pairs),
        args.output,
        texts=[options.text_file(args, path) for path in args.text],
        recipe=rae_options.recipe_from(args),
        seed=args.seed,
        threads=args.threads,
    )
