"""Fit a system's weights to BLEU on a tokenised tuning set.

The weights of the best round are written. After a stop, the same command resumes from
TUNED.ini.checkpoint. Any of Moses's flags, such as `-search-algorithm 1`, hold during tuning.
"""

import argparse

from moses_ext.cli import options

NAME = "tune"
EXAMPLE = "moses-ext tune -f moses.ini --source tune.en --reference tune.de -o tuned.ini"
TAKES_OTHER_FLAGS = True


def _penalty(text: str) -> float | str:
    return text if text == "auto" else options.bounded(float, 0, 100)(text)


def configure(parser: argparse.ArgumentParser) -> None:
    count = options.bounded(int, 1, 100_000)
    add = parser.add_argument
    add("-f", "--config", required=True, metavar="moses.ini", help="the system to start from")
    add("--source", required=True, metavar="S", help="the text to translate")
    add("--reference", required=True, action="extend", nargs="+", metavar="R", help="one or more")
    options.add_output(parser, "TUNED.ini", "the ini to write")
    add("--optimizer", choices=["mert", "pro", "mira"], default="mert", help="default: mert")
    add("--rounds", type=count, default=25, metavar="N", help="at most; default: 25")
    add("--n-best", type=count, default=100, metavar="N", help="list size; default: 100")
    add(
        "--restarts",
        type=options.bounded(int, 0, 10_000),
        default=20,
        metavar="N",
        help="of MERT in each round; default: 20",
    )
    add(
        "--fix",
        action="append",
        default=[],
        metavar="NAME",
        help="keep a feature's weights, or with NAME:2 its third; may be repeated",
    )
    add(
        "--copy-penalty",
        type=_penalty,
        default=0.0,
        metavar="X|auto",
        help="for paraphrasing: take off X times the BLEU against the input; "
        "auto makes copying worth nothing",
    )
    add("--mert-moses", metavar="SCRIPT", help="tune with the lab's mert-moses.pl")
    options.add_backend(parser)
    options.add_seed(parser)
    options.add_threads(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from dataclasses import asdict

    from moses_ext.systems.tune import tune

    tuned = tune(
        args.config,
        options.text_file(args, args.source),
        [options.text_file(args, path) for path in args.reference],
        args.output,
        optimizer=args.optimizer,
        rounds=args.rounds,
        n_best=args.n_best,
        restarts=args.restarts,
        fixed=args.fix,
        copy_penalty=args.copy_penalty,
        flags=args.other_flags,
        mert_moses=args.mert_moses,
        backend=options.backend_from(args),
        seed=args.seed,
        threads=args.threads,
    )
    if args.json:
        options.print_json(asdict(tuned))
    else:
        print(f"BLEU on the tuning set: {tuned.bleu:.2f} (from {tuned.curve[0]:.2f})")
