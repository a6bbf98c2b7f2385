"""Extract the running text of PDFs, one sentence a line.

Columns are read in order, hyphenation is undone, and running heads, page numbers, tables, formulae
and code are left out. A scanned, encrypted or damaged file is skipped with its reason.
"""

import argparse

from moses_base.errors import InputError
from moses_ext.cli import options
from moses_ext.cli.records import add_options, settings_from
from moses_ext.corpus.settings import PdfSettings

NAME = "corpus pdf"
EXAMPLE = "moses-ext corpus pdf papers/ -o papers.de"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, PdfSettings)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from dataclasses import asdict

    from moses_base.progress import log
    from moses_ext.corpus.pdf.extract import run_extraction

    if args.json and args.output == "-":
        raise InputError("--json needs standard output for itself; name a file with -o")
    result = run_extraction(settings_from(args, PdfSettings))
    if args.json:
        options.print_json(asdict(result))
    else:
        counts = result.lines, result.documents, len(result.skipped)
        log.info("wrote %s lines from %s files; skipped %s", *(f"{n:,}" for n in counts))
