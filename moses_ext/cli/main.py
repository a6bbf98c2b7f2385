"""These functions parse and run the command lines of `moses-ext` and `moses-ext-decode`."""

import argparse
import importlib
import pkgutil
import re
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import moses_ext
from moses_base.guard import guarded
from moses_ext.cli import commands

_GROUPS = {
    "corpus": "Turn PDFs, translation memories and other sources into clean text.",
    "ini": "Check or extend a moses.ini.",
    "lexicon": "Build and use synonym lexica.",
    "lm": "Train, measure and mix language models.",
    "reordering": "Train and inspect the classifiers of the ITG decoder.",
    "table": "Filter, prune, check and combine phrase tables.",
}


def command_modules(words: Sequence[str] = ()) -> list[ModuleType]:
    """Return the module of the command that the words start with, or else those of all commands."""
    names = [found.name for found in pkgutil.iter_modules(commands.__path__)]
    asked = ("_".join(words[:count]).replace("-", "_") for count in (1, 2))
    for name in filter(names.__contains__, asked):
        module = importlib.import_module(f"{commands.__name__}.{name}")
        if module.NAME.split() in (list(words[:1]), list(words[:2])):
            return [module]
    return [importlib.import_module(f"{commands.__name__}.{name}") for name in names]


def _layout(text: str, example: str) -> dict[str, Any]:
    return {
        "description": text,
        "epilog": f"example:\n  {example}",
        "formatter_class": argparse.RawDescriptionHelpFormatter,
        "allow_abbrev": False,  # A new option must never break a script that shortened an old one.
    }


def build_parser(words: Sequence[str] = ()) -> argparse.ArgumentParser:
    """Return the parser of the whole command line, or just of the command that the words name."""
    summary = (moses_ext.__doc__ or "").splitlines()[0]
    parser = argparse.ArgumentParser("moses-ext", **_layout(summary, "moses-ext run config.yaml"))
    parser.add_argument("--version", action="version", version=f"moses-ext {moses_ext.__version__}")
    levels = {"": parser.add_subparsers(required=True, metavar="COMMAND")}
    for module in command_modules(words):
        group, _, name = module.NAME.rpartition(" ")
        if group not in levels:
            about = _GROUPS[group]
            outer = levels[""].add_parser(group, help=about, **_layout(about, module.EXAMPLE))
            levels[group] = outer.add_subparsers(required=True, metavar="COMMAND")
        text = (module.__doc__ or "").strip()
        command = levels[group].add_parser(
            name, help=text.partition("\n")[0], **_layout(text, module.EXAMPLE)
        )
        module.configure(command)
        command.set_defaults(command=module)
    return parser


def _with_other_flags(parser: argparse.ArgumentParser, words: Sequence[str]) -> argparse.Namespace:
    # With one dash, argparse would read -feature-overwrite as -f and a value.
    doubled = [f"-{word}" if re.fullmatch(r"-[a-z][a-z-]+", word) else word for word in words]
    args, others = parser.parse_known_args(doubled)
    args.other_flags = others
    return args


def main(argv: Sequence[str] | None = None) -> int:
    """Run `moses-ext`."""
    words = tuple(sys.argv[1:] if argv is None else argv)
    parser = build_parser(words)
    takes_other_flags = all(getattr(m, "TAKES_OTHER_FLAGS", False) for m in command_modules(words))
    args = _with_other_flags(parser, words) if takes_other_flags else parser.parse_args(words)
    return guarded(lambda: args.command.run(args), own_process=argv is None)


def decode_main(argv: Sequence[str] | None = None) -> int:
    """Run `moses-ext-decode`, which stands in for `moses`."""
    from moses_ext.cli.commands import decode

    layout = _layout(decode.__doc__ or "", decode.EXAMPLE.replace(" ", "-", 1))
    parser = argparse.ArgumentParser("moses-ext-decode", **layout)
    decode.configure(parser)
    args = _with_other_flags(parser, sys.argv[1:] if argv is None else argv)
    return guarded(lambda: decode.run(args), own_process=argv is None)
