"""Options of the commands that train a recursive autoencoder."""

import argparse
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

from moses_ext.cli import options
from phrase_tables.rae.settings import CodeBookSettings, Settings, TrainingSettings

if TYPE_CHECKING:
    from phrase_tables.rae.build import Recipe

Group = TypeVar("Group", bound=Settings)


def add_settings(parser: argparse.ArgumentParser, title: str, kind: type[Settings]) -> None:
    """One option for each field; see `settings_from`."""
    group = parser.add_argument_group(title)
    for setting in fields(kind):
        name, about = "--" + setting.name.replace("_", "-"), setting.metadata["help"]
        if setting.type is bool:
            group.add_argument(name, action="store_true", help=about)
            continue
        allowed, about = setting.metadata["allowed"], f"{about}; default: {setting.default}"
        option = group.add_argument(name, default=setting.default, help=about)
        if setting.type is str:
            option.choices = allowed
        elif setting.type is int:
            option.type, option.metavar = options.bounded(int, *allowed), "N"
        else:
            option.type, option.metavar = options.bounded(float, *allowed), "X"


def settings_from(args: argparse.Namespace, kind: type[Group]) -> Group:
    """The settings that the options of `add_settings` give."""
    return kind(**{setting.name: getattr(args, setting.name) for setting in fields(kind)})


def add_recipe(parser: argparse.ArgumentParser) -> None:
    """Where the RAE comes from, and how it is trained; see `recipe_from`."""
    parser.add_argument("--model", metavar="FILE", help="a saved RAE, instead of training one")
    parser.add_argument("--vectors", metavar="FILE", help="word2vec vectors, instead of skip-gram")
    add_settings(parser, "code book", CodeBookSettings)
    add_settings(parser, "training", TrainingSettings)


def recipe_from(args: argparse.Namespace, **more: Any) -> "Recipe":
    """The recipe that the options of `add_recipe` give, with `more` of its fields."""
    from phrase_tables.rae.build import Recipe

    return Recipe(
        model=args.model,
        vectors=None if args.vectors is None else options.text_file(args, args.vectors),
        code_book=settings_from(args, CodeBookSettings),
        training=settings_from(args, TrainingSettings),
        **more,
    )
