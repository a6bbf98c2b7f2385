"""Write the monolingual system that a paraphraser runs, for Moses or for tuning.

For `decode`, tune DIR/moses.ini with `tune --copy-penalty`, and give the result to
`paraphrase --weights`.
"""

import argparse

from moses_ext.cli.records import add_options, settings_from
from moses_ext.paraphrase.settings import SystemSettings

NAME = "lexicon system"
EXAMPLE = "moses-ext lexicon system lexicon.tsv --lm lm.arpa -o paraphraser"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, SystemSettings)


def run(args: argparse.Namespace) -> None:
    from moses_ext.paraphrase.paraphrase import write_system

    write_system(settings_from(args, SystemSettings))
