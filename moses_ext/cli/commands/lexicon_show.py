"""Print the entries of a word or phrase, the most probable first."""

import argparse

from moses_base.errors import blame
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from phrase_tables.lexica.settings import ShowSettings

NAME = "lexicon show"
EXAMPLE = "moses-ext lexicon show auto --lexicon lexicon.tsv"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ShowSettings)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_base.writer import write_lines
    from phrase_tables.lexica.lexicon import lexicon_lines, read_lexicon

    settings = settings_from(args, ShowSettings)
    with blame(settings.lexicon):
        found = read_lexicon(settings.lexicon).entries_of(settings.word)
    if args.json:
        options.print_json({"source": found.sources[0], "entries": found.records()})
    else:
        write_lines("-", lexicon_lines(found))
