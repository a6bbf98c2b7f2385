"""Measure a lexicon against a thesaurus.

A headword counts when it and one of its candidates are single words of the thesaurus, in any case.
Precision at 5 is the share of synonyms among its first five such candidates, or all if fewer.
"""

import argparse

from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from phrase_tables.lexica.settings import EvaluateSettings

NAME = "lexicon evaluate"
EXAMPLE = "moses-ext lexicon evaluate lexicon.tsv --thesaurus openthesaurus.txt"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, EvaluateSettings)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.lexica.evaluation import evaluate_lexicon

    found = evaluate_lexicon(settings_from(args, EvaluateSettings))
    if args.json:
        options.print_json(vars(found))
    else:
        print(f"headwords       {found.headwords:,}")
        print(f"precision at 1  {found.precision_at_1:.1%}")
        print(f"precision at 5  {found.precision_at_5:.1%}")
