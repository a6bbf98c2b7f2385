"""Align the words of a parallel text, or join two ready directions.

Runs fast_align's model in both directions and joins them by grow-diag-final-and.
With --forward and --reverse it only joins; those are Pharaoh or GIZA++ A3.final files.
"""

import argparse

from moses_base.errors import InputError
from moses_ext.cli import options

NAME = "align"
EXAMPLE = "moses-ext align --source train.en --target train.de -o train.align"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source", metavar="S", help="tokenised text")
    parser.add_argument("--target", metavar="T", help="its translation, line by line")
    parser.add_argument("--fast-align", metavar="PROGRAM", help="run the lab's fast_align instead")
    parser.add_argument("--forward", metavar="F", help="at most one link for each target word")
    parser.add_argument("--reverse", metavar="R", help="at most one link for each source word")
    options.add_output(parser, "ALIGNMENT")
    options.add_threads(parser)
    options.add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from phrase_tables.alignment.align import align, symmetrize

    source, target, forward, reverse = (
        None if path is None else options.text_file(args, path)
        for path in (args.source, args.target, args.forward, args.reverse)
    )
    if forward and reverse and not args.fast_align:
        symmetrize(
            forward, reverse, args.output, source=source, target=target, threads=args.threads
        )
    elif source and target and not (forward or reverse):
        align(source, target, args.output, threads=args.threads, fast_align=args.fast_align)
    else:
        raise InputError(
            "give --source and --target to align, or --forward and --reverse "
            "(without --fast-align) to join ready links"
        )
