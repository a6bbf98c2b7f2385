"""Download the PDFs of university repositories over OAI-PMH.

It obeys robots.txt, and goes on where it stopped when it is run again. DIR/manifest.jsonl has each
document's source and rights.
"""

import argparse

from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from moses_ext.corpus.settings import HarvestSettings

NAME = "corpus harvest"
EXAMPLE = "moses-ext corpus harvest https://opus.example.edu/oai --lang de --limit 500 -o papers"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, HarvestSettings)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.corpus.harvest.harvest import run_harvest

    counts = run_harvest(settings_from(args, HarvestSettings))
    if args.json:
        options.print_json(counts)
    else:
        print(", ".join(f"{count:,} {outcome}" for outcome, count in counts.items()))
