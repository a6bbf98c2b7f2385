"""Give each sentence pair its probability of being a paraphrase.

PAIRS has two tokenised sentences in each row, between tabs. If a label (1 or 0) comes first, the
accuracy is logged too.
"""

import argparse

from moses_base.progress import log
from moses_ext.cli import options

NAME = "detect"
EXAMPLE = "moses-ext detect pairs.tsv --detector detector.npz -o -"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pairs", metavar="PAIRS")
    parser.add_argument("--detector", required=True, help="what `moses-ext detector` wrote")
    options.add_output(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.rae.detection import detect_paraphrases

    accuracy = detect_paraphrases(args.detector, options.text_file(args, args.pairs), args.output)
    if accuracy is not None:
        log.info("accuracy: %.1f%%", 100 * accuracy)
