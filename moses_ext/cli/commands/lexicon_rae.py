"""Build a lexicon from monolingual text, with a recursive autoencoder.

Trains word vectors and the autoencoder on all the texts given, and lists each frequent word's and
phrase's nearest neighbours. The filters default to those of Koch 2015.
"""

import argparse

from moses_ext.cli.rae_options import add_recipe, recipe_from
from moses_ext.cli.records import add_options, settings_from
from phrase_tables.rae.settings import RaeLexiconSettings, SearchSettings

NAME = "lexicon rae"
EXAMPLE = "moses-ext lexicon rae --text pool.de --save-model rae.npz -o lexicon.tsv"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, RaeLexiconSettings)
    add_recipe(parser)
    add_options(parser, SearchSettings, title="search")


def run(args: argparse.Namespace) -> None:
    from phrase_tables.rae.lexicon import build_rae_lexicon

    recipe, search = recipe_from(args), settings_from(args, SearchSettings)
    build_rae_lexicon(settings_from(args, RaeLexiconSettings, recipe=recipe, search=search))
