"""Write a phrase or reordering table in Moses's compact form.

The output's ending says which kind it is: .minphr or .minlexr. Keep the text table too, because the
compact one has no counts and cannot list its phrases.
"""

import argparse

from moses_base.progress import log
from moses_base.sizes import format_size
from moses_ext.cli.records import add_options, settings_from
from phrase_tables.tools.settings import CompactSettings

NAME = "table compact"
EXAMPLE = "moses-ext table compact phrase-table.gz -o phrase-table.minphr"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, CompactSettings)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.tools.compact import run_compacting

    log.info("wrote %s", format_size(run_compacting(settings_from(args, CompactSettings))))
