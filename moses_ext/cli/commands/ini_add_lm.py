"""Write a moses.ini with one more language model.

The new model takes a share of the old ones' weight: its weight in a linear mixture on --dev, or
else half. The result runs as it is, but is untuned.
"""

import argparse

from moses_base.progress import log
from moses_ext.cli import options

NAME = "ini add-lm"
EXAMPLE = "moses-ext ini add-lm -f moses.ini --lm selected.arpa --dev dev.de -o adapted.ini"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-f", "--config", required=True, metavar="moses.ini", help="the system")
    add("--lm", required=True, metavar="MODEL", help="an ARPA or KenLM binary model")
    add("--dev", metavar="TEXT", help="tokenised in-domain text that splits the weight")
    add("--weight", type=float, metavar="X", help="its weight; the others then keep theirs")
    options.add_output(parser, "NEW.ini", "the ini to write")
    options.add_encoding(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.systems.adapt import add_lm

    dev = args.dev and options.text_file(args, args.dev)
    weights = add_lm(args.config, args.lm, args.output, dev=dev, weight=args.weight)
    shown = ", ".join(f"{name}= {weight:.4g}" for name, weight in weights.items())
    log.info("%s. These weights are untuned; with a tuning set, run `moses-ext tune`.", shown)
    if args.json:
        options.print_json({"weights": weights, "tuned": False})
