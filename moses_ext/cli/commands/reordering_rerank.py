"""Add a reordering classifier's features to n-best lists, and rerank them.

Decode with -report-segmentation, or Moses's -include-segmentation-in-n-best. Fit the weights on a
tuning set with --reference, and give them to --weights for other text.
"""

import argparse

from moses_base.progress import log
from moses_ext.cli import options
from phrase_tables.reordering.settings import FEATURES, MAX_SPAN_LIMIT, SPAN_LIMIT

NAME = "reordering rerank"
EXAMPLE = "moses-ext reordering rerank tune.nbest --model rae.npz --source tune.en -o scored.nbest"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("n_best", metavar="N-BEST")
    add("--model", required=True, metavar="MODEL", help="from `reordering train`")
    add("--source", required=True, metavar="S", help="the text that was decoded")
    add("--weights", nargs=len(FEATURES), type=float, metavar="X", help="default: 0 0 0")
    add("--reference", action="append", default=[], metavar="R", help="fit the weights to it")
    add("--best", action="store_true", help="write only each sentence's best translation")
    add(
        "--span-limit",
        type=options.bounded(int, 1, MAX_SPAN_LIMIT),
        default=SPAN_LIMIT,
        metavar="N",
        help=f"longer straight merges are not scored; default: {SPAN_LIMIT}",
    )
    options.add_output(parser)
    options.add_seed(parser)
    options.add_threads(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.systems.rerank import rerank

    weights = rerank(
        args.model,
        options.text_file(args, args.n_best),
        options.text_file(args, args.source),
        args.output,
        weights=args.weights,
        references=[options.text_file(args, path) for path in args.reference],
        best=args.best,
        span_limit=args.span_limit,
        seed=args.seed,
        threads=args.threads,
    )
    if args.reference:
        log.info("Fitted: --weights %s", " ".join(f"{weight:f}" for weight in weights))
    if args.json:
        options.print_json({"weights": weights})
