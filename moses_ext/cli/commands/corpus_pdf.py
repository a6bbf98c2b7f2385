"""Extract the running text of PDFs, one sentence a line.

Columns are read in order, hyphenation is undone, and running heads, page numbers, tables, formulae
and code are left out. A scanned, encrypted or damaged file is skipped with its reason.
"""

import argparse

from moses_ext.cli import corpus_options, options

NAME = "corpus pdf"
EXAMPLE = "moses-ext corpus pdf papers/ -o papers.de"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="IN", help="PDFs, folders, globs, or `pdftohtml -xml` output")
    options.add_output(parser)
    add("--lang", metavar="CODE", help="for hyphens and sentence ends; default: de, en or fr")
    add("--paragraphs", action="store_true", help="write one paragraph a line")
    add("--draw", metavar="DIR", help="save each page as a picture with its blocks and their order")
    add(
        "--timeout",
        type=options.bounded(float, 0.001),
        default=300.0,
        metavar="SECONDS",
        help="for each file; default: 300",
    )
    add(
        "--memory",
        type=corpus_options.size,
        default="2G",
        metavar="SIZE",
        help="for each file; default: 2G",
    )
    options.add_threads(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from dataclasses import asdict

    from moses_base.progress import log
    from moses_ext.corpus.pdf.extract import extract_pdfs

    corpus_options.check_json(args)
    result = extract_pdfs(
        args.inputs,
        args.output,
        lang=args.lang,
        paragraphs=args.paragraphs,
        draw=args.draw,
        seconds=args.timeout,
        memory=args.memory,
        threads=args.threads,
    )
    if args.json:
        options.print_json(asdict(result))
    else:
        counts = result.lines, result.documents, len(result.skipped)
        log.info("wrote %s lines from %s files; skipped %s", *(f"{n:,}" for n in counts))
