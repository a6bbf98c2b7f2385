"""Give the phrases that a table lacks the translations of their paraphrases.

The lexicon is of the table's source language. Each borrowed entry's probabilities are multiplied by
that of the paraphrase.
"""

import argparse

from moses_ext.cli.records import add_options, settings_from
from phrase_tables.lexica.settings import BackOffSettings

NAME = "lexicon back-off"
EXAMPLE = "moses-ext lexicon back-off english.tsv --table phrase-table.gz -o larger-table.gz"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, BackOffSettings)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.lexica.back_off import add_back_off

    add_back_off(settings_from(args, BackOffSettings))
