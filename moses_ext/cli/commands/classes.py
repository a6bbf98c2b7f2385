"""Induce word classes from tokenised text, in the format of mkcls.

Each line of the output has a word, a tab and the number of its class.
"""

import argparse

from moses_base.progress import log
from moses_ext.cli.records import add_options, settings_from
from phrase_tables.classes.settings import ClassSettings

NAME = "classes"
EXAMPLE = "moses-ext classes train.de --classes 200 -o classes.de"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ClassSettings)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.classes.induce import run_induction

    words = run_induction(settings_from(args, ClassSettings))
    log.info("wrote the classes of %s words", f"{words:,}")
