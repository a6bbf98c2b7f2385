"""Index a system's text tables and ARPA files, so that the decoder starts at once.

Each gets a memory-mapped NAME.index beside it, which is used as long as the model does not change.
The ini stays as it is, and still runs in Moses.
"""

import argparse

from moses_ext.cli.records import add_options, settings_from
from moses_ext.decoder.settings import SystemSettings

NAME = "ini index"
EXAMPLE = "moses-ext ini index -f moses.ini"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, SystemSettings)


def run(args: argparse.Namespace) -> None:
    from moses_base.threads import thread_count
    from moses_ext.decoder.backends.binary_tables import binary_features
    from moses_ext.decoder.backends.lm_index import index_lms
    from moses_ext.decoder.ini.ini import read_ini
    from moses_ext.decoder.models import index_system

    settings = settings_from(args, SystemSettings)
    ini = read_ini(settings.ini)
    of_tables = index_system(ini.without(binary_features(ini)), thread_count(settings.threads))
    print(*of_tables, *index_lms(ini), sep="\n")
