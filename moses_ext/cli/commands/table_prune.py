"""Keep the best translations of each source phrase."""

import argparse

from moses_base.progress import log
from moses_ext.cli import options

NAME = "table prune"
EXAMPLE = "moses-ext table prune phrase-table.gz --top 20 --min-score 0.0001 -o pruned.gz"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE")
    parser.add_argument(
        "--top",
        type=options.bounded(int, 0),
        default=20,
        metavar="N",
        help="translations for each source phrase, or 0 for all; default: 20",
    )
    parser.add_argument(
        "--min-score", type=options.bounded(float, 0, 1), default=0, metavar="P", help="default: 0"
    )
    parser.add_argument(
        "--min-count",
        type=options.bounded(float, 0),
        default=0,
        metavar="N",
        help="how often a pair must have been seen; default: 0",
    )
    parser.add_argument(
        "--score",
        type=options.bounded(int, 1),
        metavar="N",
        help="the score that ranks, from 1; default: p(target|source), the third or else the last",
    )
    options.add_output(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.tools.prune import prune_table

    kept = prune_table(
        options.text_file(args, args.table),
        args.output,
        top=args.top,
        min_score=args.min_score,
        min_count=args.min_count,
        score=args.score,
    )
    log.info("kept %s entries", f"{kept:,}")
