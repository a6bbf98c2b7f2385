"""The commands that train a recursive autoencoder share the options of its recipe."""

import argparse
from collections.abc import Collection

from moses_ext.cli.records import add_options, settings_from
from phrase_tables.rae.settings import CodeBookSettings, Recipe, TrainingSettings


def add_recipe(parser: argparse.ArgumentParser, omit: Collection[str] = ()) -> None:
    """Add the options that say where the RAE comes from, and how it is trained."""
    add_options(parser, Recipe, omit=omit)
    add_options(parser, CodeBookSettings, title="code book")
    add_options(parser, TrainingSettings, title="training")


def recipe_from(args: argparse.Namespace) -> Recipe:
    """Return the recipe that the options of `add_recipe` give."""
    code_book = settings_from(args, CodeBookSettings)
    training = settings_from(args, TrainingSettings)
    return settings_from(args, Recipe, code_book=code_book, training=training)
