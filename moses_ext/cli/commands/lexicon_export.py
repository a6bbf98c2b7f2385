"""Write a lexicon as a monolingual Moses phrase table.

Its two scores are p(source|target) and p(target|source). Every word may also pass unchanged.
"""

import argparse

from moses_ext.cli import options

NAME = "lexicon export"
EXAMPLE = "moses-ext lexicon export lexicon.tsv -o phrase-table.gz"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lexicon", metavar="LEXICON.tsv")
    options.add_output(parser, "TABLE")
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.lexica.export import export_table

    export_table(options.text_file(args, args.lexicon), args.output)
