"""Normalise, tokenise and escape raw text as Moses does, or undo that.

The output has one line for each line of the input.
"""

import argparse
import shlex

from moses_ext.cli import options

NAME = "prepare"
EXAMPLE = "moses-ext prepare --lang de --lowercase raw.de -o tokens.de"


def _command(text: str) -> list[str]:
    try:
        if words := shlex.split(text):
            return words
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"needs a program and its arguments, not '{text}'")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="IN", help="raw text; with --undo, tokenised text")
    options.add_output(parser)
    parser.add_argument("--lang", required=True, metavar="CODE", help="such as de or en")
    case = parser.add_mutually_exclusive_group()
    case.add_argument("--lowercase", action="store_true", help="lowercase the tokens")
    case.add_argument("--truecase", metavar="MODEL", help="from `moses-ext truecaser` or Moses")
    parser.add_argument(
        "--undo",
        action="store_true",
        help="detokenise; with --truecase or --lowercase, also capitalise sentence starts",
    )
    parser.add_argument(
        "--tokenizer", type=_command, metavar="COMMAND", help="your own, in place of Moses's"
    )
    parser.add_argument(
        "--splitter", type=_command, metavar="COMMAND", help="your compound splitter, run last"
    )
    parser.add_argument(
        "--skip-bad-lines",
        action="store_true",
        help="leave undecodable and overlong lines empty, and count them",
    )
    options.add_encoding(parser)
    options.add_threads(parser)


def run(args: argparse.Namespace) -> None:
    from moses_base.errors import InputError
    from moses_base.reader import Skipped
    from moses_ext.text.prepare import prepare, undo

    text = options.text_file(args, args.input)
    if args.undo:
        if args.tokenizer or args.splitter or args.skip_bad_lines:
            raise InputError("--undo takes no --tokenizer, --splitter or --skip-bad-lines")
        detruecase = args.lowercase or args.truecase is not None
        undo(text, args.output, lang=args.lang, detruecase=detruecase, threads=args.threads)
        return
    skipped = Skipped(bad_encoding=True) if args.skip_bad_lines else None
    prepare(
        text,
        args.output,
        lang=args.lang,
        lowercase=args.lowercase,
        truecase=args.truecase,
        tokenizer=args.tokenizer,
        splitter=args.splitter,
        skipped=skipped,
        threads=args.threads,
    )
    if skipped:
        skipped.report(text)
