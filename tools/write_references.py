"""Writes docs/commands.md from the parsers, and the keys in docs/config.md from the records."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from moses_ext.cli.main import build_parser
from moses_ext.experiment import config
from moses_ext.experiment.config.keys import Config

DOCS = Path(__file__).resolve().parents[1] / "docs"
KEYS_HEADING = "## Every key\n"

INTRODUCTION = """\
# Commands

`make docs` writes this page from the commands' own `--help`.

- Text options take plain, gzip, bzip2 or xz files, and `-` for standard input or output. An output
  is compressed if its name says so, and appears complete or not at all.
- Results go to standard output, progress and warnings to standard error.
- All commands but `run`, `prepare`, `score` and `corpus` expect tokenised text.
- Exit code 2 is bad input or usage, and 1 any other failure.
"""


def _leaves(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    groups = [action.choices for action in parser._actions if isinstance(action.choices, dict)]
    if not groups:
        yield parser
    for group in groups:
        for inner in group.values():
            yield from _leaves(inner)


def _option_rows(parser: argparse.ArgumentParser) -> Iterator[str]:
    for action in parser._actions[1:]:
        value = action.metavar or (
            "|".join(action.choices) if action.choices else action.dest.upper()
        )
        words = [", ".join(action.option_strings), *([] if action.nargs == 0 else [str(value)])]
        usage = " ".join(filter(None, words)) + ("..." if action.nargs in ("+", "*") else "")
        meaning = (action.help or "") % {"default": action.default}
        needed = "needed; " if action.required and action.option_strings else ""
        yield (
            "| "
            + " | ".join(cell.replace("|", r"\|") for cell in (f"`{usage}`", needed + meaning))
            + " |"
        )


def commands_page() -> str:
    """Each command with its description, example and options."""
    parsers = {parser.prog.removeprefix("moses-ext "): parser for parser in _leaves(build_parser())}
    index = ", ".join(f"[{name}](#{name.replace(' ', '-')})" for name in parsers)
    parts = [INTRODUCTION, f"{index}\n"]
    for name, parser in parsers.items():
        lines = (parser.description or "").splitlines()
        text = "\n".join(f"  {line}" if line.startswith("  ") else line for line in lines)
        rows = "\n".join(_option_rows(parser))
        example = parser.get_default("command").EXAMPLE
        parts += [f"## {name}\n", f"{text}\n", f"```\n{example}\n```\n"]
        parts.append(f"| option | meaning |\n|---|---|\n{rows}\n")
    return "\n".join(parts)


def _default(field: Any) -> str:
    default = field.default
    shown = str(default).lower() if isinstance(default, bool) else default
    return f"`{shown}`" if isinstance(default, str | int | float) else ""


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _sections(annotation: Any) -> Iterator[type[BaseModel]]:
    """Yield each section of the config that an annotation leads to, the outer ones first."""
    is_model = get_origin(annotation) is None and hasattr(annotation, "model_fields")
    if is_model and annotation.__module__.startswith(config.__name__):
        yield annotation
        for field in annotation.model_fields.values():
            yield from _sections(field.annotation)
    for argument in get_args(annotation):
        yield from _sections(argument)


def keys_section() -> str:
    """A table for each record of the config, the top level first."""
    parts = [KEYS_HEADING, "`make docs` writes this section from the config's own definition.\n"]
    for record in dict.fromkeys(_sections(Config)):
        rows = ["| key | default | meaning |", "|---|---|---|"]
        for name, field in record.model_fields.items():
            choices = ", ".join(f"`{choice}`" for choice in _choices(field.annotation))
            if field.description:
                meaning = f"{choices}. {field.description}".removeprefix(". ")
                rows.append(f"| `{name}` | {_default(field)} | {meaning} |")
        parts += [f"{record.__doc__}\n", "\n".join(rows) + "\n"]
    return "\n".join(parts)


def pages() -> dict[Path, str]:
    """What each page should hold."""
    prose = (DOCS / "config.md").read_text().partition(KEYS_HEADING)[0]
    return {DOCS / "commands.md": commands_page(), DOCS / "config.md": prose + keys_section()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
