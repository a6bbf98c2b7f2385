"""Score translations with BLEU and chrF, and test each against the first.

The text is raw, as sacreBLEU expects it; for tokenised text, give `--tokenize none`. The p-value
is that of a paired bootstrap on BLEU. --json adds that of approximate randomisation.
"""

import argparse

from moses_ext.cli import options

NAME = "score"
EXAMPLE = "moses-ext score --reference test.de baseline.de adapted.de"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("translations", nargs="+", metavar="HYP", help="the first is the baseline")
    add("--reference", required=True, action="append", metavar="R", help="may be repeated")
    add("--tokenize", default="13a", metavar="NAME", help="13a (default), intl, char, zh or none")
    add("--lowercase", action="store_true", help="ignore case")
    add("--ter", action="store_true", help="compute TER too, which is slow")
    options.add_seed(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from dataclasses import asdict

    from moses_ext.cli.tables import print_scores
    from moses_ext.systems.score import score

    scores = score(
        [options.text_file(args, path) for path in args.reference],
        [options.text_file(args, path) for path in args.translations],
        tokenize=args.tokenize,
        lowercase=args.lowercase,
        ter=args.ter,
        seed=args.seed,
    )
    (options.print_json if args.json else print_scores)(asdict(scores))
