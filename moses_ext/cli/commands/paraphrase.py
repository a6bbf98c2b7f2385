"""Paraphrase a text, with the synonyms that a system or a lexicon knows.

OUT holds the text and then its paraphrases, each distinct line once. With --pairs it is a TSV of
line, score and paraphrase, with each line's best paraphrase first.
"""

import argparse

from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from moses_ext.paraphrase.settings import ParaphraseSettings

NAME = "paraphrase"
EXAMPLE = "moses-ext paraphrase --system work/demo --pairs text.de -o pairs.tsv"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ParaphraseSettings, piped=["text", "output"])
    options.add_backend(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.paraphrase.methods import PARAPHRASERS
    from moses_ext.paraphrase.paraphrase import run_paraphrasing

    backend = options.backend_from(args) if PARAPHRASERS[args.method].decodes else None
    run_paraphrasing(settings_from(args, ParaphraseSettings, backend=backend))
