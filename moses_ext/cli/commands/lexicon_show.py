"""Print the entries of a word or phrase, the most probable first."""

import argparse

from moses_base.errors import blame
from moses_ext.cli import options

NAME = "lexicon show"
EXAMPLE = "moses-ext lexicon show auto --lexicon lexicon.tsv"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("word", metavar="WORD", help="put a phrase in quotes")
    parser.add_argument("--lexicon", required=True, metavar="LEXICON.tsv")
    options.add_json(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from moses_base.writer import write_lines
    from phrase_tables.lexica.lexicon import lexicon_lines, read_lexicon

    path = options.text_file(args, args.lexicon)
    with blame(path):
        found = read_lexicon(path).entries_of(args.word)
    if args.json:
        options.print_json({"source": found.sources[0], "entries": found.records()})
    else:
        write_lines("-", lexicon_lines(found))
