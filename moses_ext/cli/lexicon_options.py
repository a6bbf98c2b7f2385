"""Options that the commands which build a lexicon share."""

import argparse
from typing import Any

from moses_ext.cli import options

# The greatest value of each score, and its meaning.
_SCORES = {
    "probability": (1, "probability, in either direction"),
    "confidence": (1, "estimated chance of being synonyms"),
    "levenshtein": (1, "edit distance over the longer phrase's characters"),
    "coverage": (2, "words not shared over the longer phrase's words"),
}


def add_filters(parser: argparse.ArgumentParser, **defaults: float) -> None:
    """The domain rule, and a threshold for each score named. The help shows its default."""
    parser.add_argument("--in-domain", metavar="T", help="sources must be in it, targets must not")
    parser.add_argument("--pool", metavar="P", help="targets must be in it")
    parser.add_argument(
        "--skip-bad-encoding", action="store_true", help="skip pool lines that are not valid text"
    )
    for name, default in defaults.items():
        most, meaning = _SCORES[name]
        parser.add_argument(
            f"--min-{name}",
            type=options.bounded(float, 0, most),
            metavar="X",
            help=f"the least {meaning}; default: {default}",
        )


def filters_from(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments for those options of `add_filters` that were given."""
    given = {name: value for name, value in vars(args).items() if value is not None}
    names = ("skip_bad_encoding", *(f"min_{score}" for score in _SCORES))
    return {name: given[name] for name in names if name in given} | {
        name: options.text_file(args, given[name])
        for name in ("in_domain", "pool")
        if name in given
    }
