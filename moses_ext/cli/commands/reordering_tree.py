"""Translate by ITG search, and print each sentence's merge tree.

Phrases stand in the order of the translation. A number is the classifier's probability of a merge.
"""

import argparse

from moses_ext.cli import options

NAME = "reordering tree"
EXAMPLE = "echo 'I have seen the film .' | moses-ext reordering tree -f itg.ini"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", default="-", metavar="IN", help="tokenised sentences")
    parser.add_argument("-f", "--config", required=True, metavar="moses.ini", help="the system")
    options.add_threads(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.decoder.ini.ini import read_ini
    from moses_ext.systems.itg import draw_tree, merge_trees

    source = options.text_file(args, args.input)
    for tree in merge_trees(read_ini(args.config), source, args.threads):
        print(tree.target, *(draw_tree(tree) if tree.source else ()), "", sep="\n")
