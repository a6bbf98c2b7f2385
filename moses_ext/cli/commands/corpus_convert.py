"""Turn translation memories, test sets, tables and other sources into plain text.

It reads text, TSV, CSV, JSON Lines, TMX, XLIFF, PO, WMT's and IWSLT's SGML and XML, PDFs, and
archives as OPUS packs them. Each segment becomes one normalised line.
"""

import argparse

from moses_base.errors import InputError
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from moses_ext.corpus.settings import ConvertSettings

NAME = "corpus convert"
EXAMPLE = "moses-ext corpus convert memory.tmx --lang en,de -o train"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ConvertSettings)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_base.progress import log
    from moses_ext.corpus.convert import run_conversion

    if args.json and args.output == "-":
        raise InputError("--json needs standard output for itself; name a file with -o")
    result = run_conversion(settings_from(args, ConvertSettings))
    if args.json:
        options.print_json({"lines": result.kept})
    else:
        log.info("wrote %s lines", f"{result.kept:,}")
