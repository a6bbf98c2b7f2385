"""Print a phrase's nearest neighbours in the space of an RAE reordering model.

They are phrases of the same length, from the first million different ones in --text.
"""

import argparse

from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from phrase_tables.reordering.settings import NeighbourSettings

NAME = "reordering neighbours"
EXAMPLE = "moses-ext reordering neighbours 'have never seen' --model rae.npz --text train.en"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, NeighbourSettings)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.reordering.neighbours import nearest_phrases

    found = nearest_phrases(settings_from(args, NeighbourSettings))
    if args.json:
        options.print_json({"neighbours": [{"phrase": p, "cosine": c} for p, c in found]})
    else:
        print("\n".join(f"{cosine:.3f}  {phrase}" for phrase, cosine in found))
