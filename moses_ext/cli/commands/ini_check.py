"""Check that a system loads, and that text is prepared as its own text was.

Every line of every model is read. Text that looks tokenised, cased or escaped unlike the
vocabulary of the system's language model gets a warning.
"""

import argparse

from moses_ext.cli import options

NAME = "ini check"
EXAMPLE = "moses-ext ini check -f moses.ini --text in-domain.de pool.de"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-f", "--config", required=True, metavar="moses.ini", help="the system")
    add("--text", action="extend", nargs="+", default=[], help="in the target language")
    options.add_backend(parser)
    options.add_threads(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from dataclasses import asdict

    from moses_ext.systems.check import check_system

    backend = options.backend_from(args)
    texts = [options.text_file(args, text) for text in args.text]
    checks = check_system(args.config, texts=texts, backend=backend, threads=args.threads)
    if args.json:
        options.print_json({"backend": backend.name, "texts": [asdict(each) for each in checks]})
        return
    print(f"{args.config} loads on the {backend.name} backend.")
    for check in checks:
        print(f"{check.text}: {check.unknown_rate:.1%} of its words are unknown to the system.")
