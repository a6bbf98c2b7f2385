"""Remove duplicates, foreign lines, noise and test lines from text or pairs.

It reads all that `corpus convert` does, and prints how many lines each rule removed.
"""

import argparse
import sys

from moses_ext.cli import corpus_options, options

NAME = "corpus clean"
EXAMPLE = "moses-ext corpus clean papers.txt --lang de --thesis-filter --exclude test.de -o pool.de"

_RULES = "split_sentences check_language thesis_filter min_words max_words max_ratio duplicates"


def configure(parser: argparse.ArgumentParser) -> None:
    corpus_options.add_source(parser)
    words = options.bounded(int, 1)
    add = parser.add_argument_group("rules").add_argument
    add("--split-sentences", action="store_true", help="first split each line into sentences")
    add(
        "--no-language-check",
        dest="check_language",
        action="store_false",
        help="keep lines that are clearly in another language",
    )
    add("--thesis-filter", action="store_true", help="require 90%% letters and 4 words")
    add("--min-words", type=words, metavar="N", help="default: 1")
    add("--max-words", type=words, metavar="N", help="default: no limit")
    add(
        "--max-ratio",
        type=options.bounded(float, 1),
        metavar="X",
        help="between the lengths in a pair; default: 9",
    )
    add(
        "--duplicates",
        choices=("keep", "exact", "near"),
        help="which repeated lines to remove; default: exact",
    )
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="FILE",
        help="remove the lines of this dev or test set; can be repeated",
    )
    add("--removed", metavar="FILE", help="save the removed lines, each after its rule and a tab")


def run(args: argparse.Namespace) -> None:
    corpus_options.check_json(args)
    rules = {key: value for key in _RULES.split() if (value := getattr(args, key)) is not None}
    result = corpus_options.write_source(args, {**rules, "exclude": args.exclude}, args.removed)
    if args.json:
        options.print_json({"kept": result.kept, "removed": result.removed})
    else:
        print(result.table(), file=sys.stderr if "-" in (args.output, args.removed) else sys.stdout)
