"""Let a system translate into the German words that a domain prefers.

A second phrase table offers the domain's synonyms and forms for the words of the first one. The
system needs a language model of the in-domain text, and must be tuned afterwards.
"""

import argparse

from moses_ext.cli.records import add_options, settings_from
from moses_ext.paraphrase.settings import DomainTermSettings

NAME = "lexicon domain-terms"
EXAMPLE = (
    "moses-ext lexicon domain-terms lexicon.tsv -f moses.ini --in-domain sample.de "
    "--general train.de -o terms"
)


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, DomainTermSettings)


def run(args: argparse.Namespace) -> None:
    from moses_ext.paraphrase.domain_terms import add_domain_terms

    add_domain_terms(settings_from(args, DomainTermSettings))
