"""Write a commented config to start from."""

import argparse
from pathlib import Path

from moses_base.errors import InputError
from moses_base.progress import log

NAME = "init"
EXAMPLE = "moses-ext init my-domain"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="DIR", help="default: here")


def run(args: argparse.Namespace) -> None:
    from importlib.resources import files

    from moses_base.writer import write_text

    path = Path(args.folder, "config.yaml")
    if path.exists():
        raise InputError("exists already; name another folder, or delete it first", path)
    write_text(
        path, files("moses_ext.experiment.config").joinpath("template.yaml").read_text("utf-8")
    )
    print(path)
    log.info("Name your corpora in it, then check it with `moses-ext run --dry-run`.")
