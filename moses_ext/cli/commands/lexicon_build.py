"""Build a lexicon with any builder, such as one from a plugin.

`moses-ext plugins` lists the builders.
"""

import argparse

from moses_ext.cli.records import add_options, settings_from
from phrase_tables.lexica.builders import BUILDERS
from phrase_tables.lexica.settings import BuildSettings

NAME = "lexicon build"
EXAMPLE = "moses-ext lexicon build --method pivot --table table.gz --setting min_count=2 -o out.tsv"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, BuildSettings)


def run(args: argparse.Namespace) -> None:
    settings = settings_from(args, BuildSettings)
    BUILDERS[settings.method].build(settings.inputs(), settings.output)
