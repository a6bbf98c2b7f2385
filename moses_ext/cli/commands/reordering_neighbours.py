"""Print a phrase's nearest neighbours in the space of an RAE reordering model.

They are phrases of the same length, from the first million different ones in --text.
"""

import argparse

from moses_ext.cli import options

NAME = "reordering neighbours"
EXAMPLE = "moses-ext reordering neighbours 'have never seen' --model rae.npz --text train.en"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("phrase", metavar="PHRASE", help="tokenised")
    add("--model", required=True, metavar="MODEL", help="from `reordering train`")
    add("--text", required=True, metavar="T", help="tokenised text to find neighbours in")
    add("--side", choices=["source", "target"], default="source", help="default: source")
    add("--count", type=options.bounded(int, 1), default=10, metavar="N", help="default: 10")
    options.add_encoding(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.reordering.neighbours import nearest_phrases

    text = options.text_file(args, args.text)
    found = nearest_phrases(args.model, args.phrase, text, side=args.side, count=args.count)
    if args.json:
        options.print_json({"neighbours": [{"phrase": p, "cosine": c} for p, c in found]})
    else:
        print("\n".join(f"{cosine:.3f}  {phrase}" for phrase, cosine in found))
