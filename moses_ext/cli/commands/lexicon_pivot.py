"""Build a synonym lexicon from phrases that share a translation.

The filters default to those of Koch 2015. Several tables are several pivot languages.
"""

import argparse

from moses_ext.cli.records import add_options, settings_from
from phrase_tables.lexica.settings import PivotSettings

NAME = "lexicon pivot"
EXAMPLE = "moses-ext lexicon pivot --table model/phrase-table.gz -o lexicon.tsv"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, PivotSettings)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.lexica.pivot import build_pivot_lexicon

    build_pivot_lexicon(settings_from(args, PivotSettings))
