"""Options that the commands which build a lexicon share."""

import argparse
from typing import Any

from moses_ext.cli import options


def add_filters(
    parser: argparse.ArgumentParser, *, probability: float, levenshtein: float, coverage: float
) -> None:
    """The thesis's filters, whose help shows these defaults; see `filters_from`."""
    parser.add_argument("--in-domain", metavar="T", help="sources must be in it, targets must not")
    parser.add_argument("--pool", metavar="P", help="targets must be in it")
    parser.add_argument(
        "--skip-bad-encoding", action="store_true", help="skip pool lines that are not valid text"
    )
    for name, default, most, what in (
        ("probability", probability, 1, "probability, in either direction"),
        ("levenshtein", levenshtein, 1, "edit distance over the longer phrase's characters"),
        ("coverage", coverage, 2, "words not shared over the longer phrase's words"),
    ):
        parser.add_argument(
            f"--min-{name}",
            type=options.bounded(float, 0, most),
            metavar="X",
            help=f"the least {what}; default: {default}",
        )


def filters_from(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments for the options of `add_filters`."""
    names = ("skip_bad_encoding", "min_probability", "min_levenshtein", "min_coverage")
    texts = {"in_domain": args.in_domain, "pool": args.pool}
    return {name: value for name in names if (value := getattr(args, name)) is not None} | {
        name: options.text_file(args, path) for name, path in texts.items() if path is not None
    }
