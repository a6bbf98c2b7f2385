"""Measure a lexicon against a thesaurus.

A headword counts when it and one of its candidates are single words of the thesaurus, in any case.
Precision at 5 is the share of synonyms among its first five such candidates, or all if fewer.
"""

import argparse
from pathlib import Path

from moses_base.errors import InputError
from moses_ext.cli import options

NAME = "lexicon evaluate"
EXAMPLE = "moses-ext lexicon evaluate lexicon.tsv --thesaurus openthesaurus.txt"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lexicon", metavar="LEXICON.tsv")
    parser.add_argument(
        "--thesaurus",
        metavar="FILE",
        help="lines of synonyms between semicolons; default: Debian's openthesaurus-de-text",
    )
    options.add_json(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.lexica.thesaurus import DEBIAN_THESAURUS, evaluate_lexicon

    if args.thesaurus is None and not Path(DEBIAN_THESAURUS).is_file():
        raise InputError("name a thesaurus with --thesaurus, or install openthesaurus-de-text")
    thesaurus = options.text_file(args, args.thesaurus) if args.thesaurus else DEBIAN_THESAURUS
    found = evaluate_lexicon(options.text_file(args, args.lexicon), thesaurus)
    if args.json:
        options.print_json(vars(found))
    else:
        print(f"headwords       {found.headwords:,}")
        print(f"precision at 1  {found.precision_at_1:.1%}")
        print(f"precision at 5  {found.precision_at_5:.1%}")
