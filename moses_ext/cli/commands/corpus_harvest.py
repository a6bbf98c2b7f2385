"""Download the PDFs of university repositories over OAI-PMH.

It obeys robots.txt, and goes on where it stopped when it is run again. DIR/manifest.jsonl has each
document's source and rights.
"""

import argparse

from moses_ext.cli import corpus_options, options

NAME = "corpus harvest"
EXAMPLE = "moses-ext corpus harvest https://opus.example.edu/oai --lang de --limit 500 -o papers"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("repositories", nargs="+", metavar="URL", help="a repository's base URL for OAI-PMH")
    options.add_output(parser, "DIR", "the folder for the PDFs and their manifest")
    add("--set", metavar="SPEC", help="only this set of the repository")
    add("--from", dest="since", metavar="DATE", help="only records changed since YYYY-MM-DD")
    add("--until", metavar="DATE", help="only records changed until YYYY-MM-DD")
    add("--lang", metavar="CODE", help="skip records that state another language")
    add("--limit", type=options.bounded(int, 1), metavar="N", help="stop after N new records")
    add(
        "--delay",
        type=options.bounded(float, 0, 3600),
        default=1.0,
        metavar="SECONDS",
        help="between requests to a host; default: 1",
    )
    add(
        "--max-size",
        type=corpus_options.size,
        default="100M",
        metavar="SIZE",
        help="skip larger files; default: 100M",
    )
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="HOST",
        help="also follow links to this host; can be repeated",
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from moses_base.errors import InputError
    from moses_ext.corpus.harvest.harvest import harvest

    if args.output == "-":
        raise InputError("a harvest fills a folder; name one with -o")
    counts = harvest(
        args.repositories,
        args.output,
        set_spec=args.set,
        since=args.since,
        until=args.until,
        lang=args.lang,
        limit=args.limit,
        delay=args.delay,
        max_bytes=args.max_size,
        allow_hosts=args.allow_host,
    )
    if args.json:
        options.print_json(counts)
    else:
        print(", ".join(f"{count:,} {outcome}" for outcome, count in counts.items()))
