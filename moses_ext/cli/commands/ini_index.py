"""Index a system's text tables, so that the embedded decoder starts at once.

Each table gets a memory-mapped TABLE.index beside it. The decoder finds it by itself, and builds
it again when the table changes. The ini stays as it is, and still runs in Moses.
"""

import argparse

from moses_ext.cli import options

NAME = "ini index"
EXAMPLE = "moses-ext ini index -f moses.ini"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-f", "--config", required=True, metavar="moses.ini", help="the system")
    options.add_threads(parser)


def run(args: argparse.Namespace) -> None:
    from moses_base.threads import thread_count
    from moses_ext.decoder.ini.ini import read_ini
    from moses_ext.decoder.models import index_system

    print(*index_system(read_ini(args.config), thread_count(args.threads)), sep="\n")
