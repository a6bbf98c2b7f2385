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
    from moses_ext.decoder.features import check_features
    from moses_ext.decoder.ini import read_ini
    from moses_ext.decoder.models import table_file
    from moses_ext.decoder.table_image import index_table

    for table in filter(None, map(table_file, check_features(read_ini(args.config)))):
        index_table(table, thread_count(args.threads))
        print(table.index_path)
