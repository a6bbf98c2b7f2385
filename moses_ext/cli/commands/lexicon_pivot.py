"""Build a synonym lexicon from phrases that share a translation.

The filters default to those of Koch 2015. Several tables are several pivot languages.
"""

import argparse

from moses_ext.cli import lexicon_options, options

NAME = "lexicon pivot"
EXAMPLE = "moses-ext lexicon pivot --table model/phrase-table.gz -o lexicon.tsv"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--table", required=True, nargs="+", action="extend", help="text tables with counts"
    )
    parser.add_argument(
        "--side",
        choices=["source", "target"],
        default="target",
        help="the side of the tables that has the lexicon's language; default: target",
    )
    parser.add_argument(
        "--min-count",
        type=options.bounded(float, 0),
        default=3,
        metavar="N",
        help="how often a phrase pair must have been seen; default: 3",
    )
    parser.add_argument(
        "--any-characters", action="store_true", help="also use phrases with digits or punctuation"
    )
    lexicon_options.add_filters(parser, probability=0.001, levenshtein=0.6, coverage=0.34)
    options.add_output(parser, "LEXICON.tsv")
    options.add_threads(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.lexica.pivot import pivot_lexicon

    pivot_lexicon(
        [options.text_file(args, table) for table in args.table],
        args.output,
        side=args.side,
        min_count=args.min_count,
        alphabetic=not args.any_characters,
        threads=args.threads,
        **lexicon_options.filters_from(args),
    )
