"""Write WORK/report.html again, with its tables as CSV and LaTeX and its plots as SVG."""

import argparse

NAME = "report"
EXAMPLE = "moses-ext report work/config"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("work", metavar="WORK", help="the work folder of a finished run")


def run(args: argparse.Namespace) -> None:
    from moses_ext.report.page import write_report

    print(write_report(args.work))
