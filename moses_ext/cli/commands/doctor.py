"""Show what is installed, and which Moses was found."""

import argparse

from moses_ext.cli import options

NAME = "doctor"
EXAMPLE = "MOSES_ROOT=~/mosesdecoder moses-ext doctor"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--moses-root", metavar="DIR", help="default: $MOSES_ROOT")
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from moses_ext.cli.tables import print_table
    from moses_ext.diagnosis import diagnose

    findings = diagnose(args.moses_root)
    if args.json:
        options.print_json({"findings": [finding._asdict() for finding in findings]})
    else:
        print_table(["what", "state", "detail"], findings)
    return 1 if any(finding.state == "broken" for finding in findings) else 0
