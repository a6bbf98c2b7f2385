"""Adapt a system to a domain, with all the text that you have.

DIR gets an ordinary moses.ini, its new models, and adaptation.json, which says what was chosen and
why. All texts are tokenised as the system's are. Any of Moses's flags hold during tuning.
"""

import argparse

from moses_ext.adaptation.settings import AdaptSettings
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from

NAME = "adapt"
EXAMPLE = (
    "moses-ext adapt -f moses.ini --in-domain sample.de --pool pool.de "
    "--source tune.en --reference tune.de -o adapted"
)
TAKES_OTHER_FLAGS = True


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, AdaptSettings)
    options.add_backend(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from dataclasses import asdict

    from moses_ext.adaptation.adapt import run_adaptation

    backend = options.backend_from(args)
    settings = settings_from(args, AdaptSettings, flags=args.other_flags, backend=backend)
    result = run_adaptation(settings)
    if args.json:
        options.print_json(asdict(result))
        return
    width = max(len(choice.part) for choice in result.choices)
    for choice in result.choices:
        print(f"{choice.part:{width}}  {'used  ' if choice.used else 'unused'}  {choice.reason}")
