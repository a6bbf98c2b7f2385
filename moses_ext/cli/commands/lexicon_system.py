"""Write the monolingual system that `paraphrase --method decode` runs, so that it can be tuned.

Tune DIR/moses.ini with `tune --copy-penalty`, and give the result to `paraphrase --weights`.
"""

import argparse

from moses_ext.cli.records import add_options, settings_from
from moses_ext.paraphrase.settings import SystemSettings

NAME = "lexicon system"
EXAMPLE = "moses-ext lexicon system lexicon.tsv --lm lm.arpa -o paraphraser"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, SystemSettings)


def run(args: argparse.Namespace) -> None:
    from moses_ext.paraphrase.methods.decoding import paraphrase_system
    from phrase_tables.lexica.lexicon import read_lexicon

    settings = settings_from(args, SystemSettings)
    paraphrase_system(read_lexicon(settings.lexicon), settings.lm, settings.output)
