"""Pack a tuned system, with relative paths, into a folder that both decoders run.

Name a work folder and one of its systems, or any moses.ini. A work folder's truecasing models go
along. Moses must be started from inside the folder.
"""

import argparse
from pathlib import Path

from moses_base.errors import InputError, suggest
from moses_ext.cli import options

NAME = "export"
EXAMPLE = "moses-ext export work/config --system adapted -o adapted-system"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="WORK|moses.ini", help="what holds the system")
    parser.add_argument("--system", metavar="NAME", help="default: the best on the tuning set")
    options.add_output(parser, "DIR", "a new folder")


def _files(work: Path, name: str | None) -> dict[str, Path]:
    from moses_base.progress import log
    from moses_ext.work_folder import read_results

    systems = {system["name"]: system for system in read_results(work)["systems"]}
    if name is None:
        tuned = {
            n: max((run["bleu"] for run in s["tuning"]), default=0) for n, s in systems.items()
        }
        name = max(reversed(tuned), key=tuned.__getitem__)
        log.info("Exporting %s", name)
    if name not in systems:
        raise InputError(f"has no system '{name}'; {suggest(name, systems)}", work)
    return {file: work / path for file, path in systems[name]["files"].items()}


def run(args: argparse.Namespace) -> None:
    from moses_ext.systems.export import export_system

    source = Path(args.source)
    if args.system and not source.is_dir():
        raise InputError("--system goes with a work folder", source)
    files = _files(source, args.system) if source.is_dir() else {"moses.ini": source}
    extras = [path for name, path in files.items() if name.startswith("truecase-model.")]
    print(export_system(files["moses.ini"], args.output, extras=extras))
