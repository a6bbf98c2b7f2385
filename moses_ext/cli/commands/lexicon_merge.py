"""Merge a pivot lexicon and an RAE lexicon into a more precise one.

Each pair is rated by the evidence of both lexica and by how alike its two sides' contexts are.
"""

import argparse

from moses_ext.cli import lexicon_options, options

NAME = "lexicon merge"
EXAMPLE = "moses-ext lexicon merge --pivot pivot.tsv --rae rae.tsv --text pool.de -o lexicon.tsv"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pivot", required=True, metavar="LEXICON.tsv")
    parser.add_argument("--rae", required=True, metavar="LEXICON.tsv")
    parser.add_argument(
        "--text", nargs="+", action="extend", default=[], metavar="T", help="tokenised text"
    )
    lexicon_options.add_filters(parser, confidence=0.165)
    options.add_output(parser, "LEXICON.tsv")
    options.add_threads(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.lexica.merge import merge_lexica

    merge_lexica(
        options.text_file(args, args.pivot),
        options.text_file(args, args.rae),
        args.output,
        texts=[options.text_file(args, path) for path in args.text],
        threads=args.threads,
        **lexicon_options.filters_from(args),
    )
