"""Select the lines of a pool that best suit some in-domain text.

OUT holds pool lines, unchanged and best first. With no size given, --dev picks it, or else a part
held out from the in-domain text. All texts are tokenised.
"""

import argparse
import dataclasses

from moses_base.errors import InputError, PathArg
from moses_base.progress import log
from moses_ext.cli import options
from moses_ext.selection import DEFAULT_METHOD, METHODS, UNITS

NAME = "select"
EXAMPLE = "moses-ext select --in-domain talks.de --pool pool.de.gz --dev dev.de -o selected.de"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--in-domain", required=True, metavar="TEXT", help="a sample of the domain")
    add("--pool", required=True, metavar="TEXT", help="the lines to choose from")
    add("--dev", metavar="TEXT", help="other text of the domain, which picks the size")
    add("--method", metavar="NAME", help=f"{', '.join(METHODS)}; default: {DEFAULT_METHOD}")
    add("--lexicon", metavar="LEXICON.tsv", help="paraphrases, as more evidence of the domain")
    add("--units", choices=UNITS, default="words", help="what the method sees; default: words")
    add("--embedding-model", metavar="FOLDER", help="the sentence encoder of that method")
    size = parser.add_mutually_exclusive_group().add_argument
    size("--words", type=options.bounded(int, 1), metavar="N", help="select this many words")
    size("--lines", type=options.bounded(int, 1), metavar="N", help="select this many lines")
    size("--percent", type=options.bounded(float, 0, 100), metavar="X", help="of the pool's lines")
    options.add_output(parser)
    add("--scores", metavar="SCORES.tsv", help="also write each pool line's score")
    add(
        "--exclude",
        nargs="+",
        action="extend",
        default=[],
        metavar="TEXT",
        help="tuning and test sets, whose lines are removed from the pool",
    )
    add("--skip-bad-encoding", action="store_true", help="skip pool lines that are not valid text")
    parallel = parser.add_argument_group("parallel pools").add_argument
    parallel("--pool-source", metavar="TEXT", help="the pool's other side")
    parallel("--output-source", metavar="OUT", help="the other side of the selection")
    parallel("--in-domain-source", metavar="TEXT", help="for bilingual-moore-lewis")
    options.add_seed(parser)
    options.add_threads(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_ext.selection.select import select

    def optional(path: str | None) -> PathArg | None:
        return None if path is None else options.text_file(args, path)

    if args.json and "-" in (args.output, args.output_source, args.scores):
        raise InputError("--json and `-` both need standard output; name a file for the output")
    result = select(
        options.text_file(args, args.in_domain),
        options.text_file(args, args.pool),
        args.output,
        method=args.method,
        dev=optional(args.dev),
        lexicon=args.lexicon,
        words=args.words,
        lines=args.lines,
        percent=args.percent,
        scores=args.scores,
        exclude=[options.text_file(args, path) for path in args.exclude],
        skip_bad_encoding=args.skip_bad_encoding,
        units=args.units,
        embedding_model=args.embedding_model,
        seed=args.seed,
        threads=args.threads,
        in_domain_source=optional(args.in_domain_source),
        pool_source=optional(args.pool_source),
        output_source=args.output_source,
    )
    log.info(
        "%s", f"selected {result.lines:,} of {result.pool_lines:,} lines ({result.words:,} words)"
    )
    if args.json:
        options.print_json(dataclasses.asdict(result))
