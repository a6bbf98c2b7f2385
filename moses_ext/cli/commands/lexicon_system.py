"""Write the monolingual system that `paraphrase --method decode` runs, so that it can be tuned.

Tune DIR/moses.ini with `tune --copy-penalty`, and give the result to `paraphrase --weights`.
"""

import argparse

from moses_base.errors import InputError
from moses_ext.cli import options

NAME = "lexicon system"
EXAMPLE = "moses-ext lexicon system lexicon.tsv --lm lm.arpa -o paraphraser"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lexicon", metavar="LEXICON.tsv")
    parser.add_argument("--lm", required=True, help="a model of the lexicon's language")
    options.add_output(parser, "DIR", "the folder for phrase-table.gz and moses.ini")
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.paraphrase.methods.decoding import paraphrase_system

    if args.output == "-":
        raise InputError("a system has several files; name a folder with -o")
    paraphrase_system(options.text_file(args, args.lexicon), args.lm, args.output)
