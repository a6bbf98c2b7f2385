"""Turn translation memories, test sets, tables and other sources into plain text.

It reads text, TSV, CSV, JSON Lines, TMX, XLIFF, PO, WMT's and IWSLT's SGML and XML, PDFs, and
archives as OPUS packs them. Each segment becomes one normalised line.
"""

import argparse

from moses_ext.cli import corpus_options, options

NAME = "corpus convert"
EXAMPLE = "moses-ext corpus convert memory.tmx --lang en,de -o train"


def configure(parser: argparse.ArgumentParser) -> None:
    corpus_options.add_source(parser)


def run(args: argparse.Namespace) -> None:
    from moses_base.progress import log

    corpus_options.check_json(args)
    result = corpus_options.write_source(args)
    if args.json:
        options.print_json({"lines": result.kept})
    else:
        log.info("wrote %s lines", f"{result.kept:,}")
