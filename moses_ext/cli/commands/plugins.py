"""List the parts that are built in or come from other packages, and check that each one loads.

A part that fails to load is named with its cause, and the exit code is then 1.
"""

import argparse

from moses_base.progress import log
from moses_ext.cli import options

NAME = "plugins"
EXAMPLE = "moses-ext plugins"


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from moses_ext.cli.tables import print_table
    from moses_ext.registries import installed_parts

    parts = installed_parts()
    if args.json:
        options.print_json({"plugins": [part._asdict() for part in parts]})
    else:
        rows = [
            [
                part.group,
                part.name,
                f"{part.package} {part.version}",
                "FAILS" if part.error else "ok",
            ]
            for part in parts
        ]
        print_table(["group", "name", "package", "state"], rows)
    errors = dict.fromkeys(part.error for part in parts if part.error)
    for error in errors:
        log.error("%s", error)
    return 1 if errors else 0
