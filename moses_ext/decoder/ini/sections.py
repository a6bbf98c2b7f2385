"""These functions read a moses.ini as named sections of lines, by the rules of Moses."""

from dataclasses import dataclass, field
from typing import NamedTuple

from moses_base.errors import InputError, PathArg
from moses_base.progress import log
from moses_base.reader import read_lines
from moses_ext.decoder.ini.parameters import SHORT_FORMS, SWITCHES

# This comment heads each ini that we write with relative paths.
BESIDE_MARK = "# Relative paths start from this file's folder, so start Moses there."


class Line(NamedTuple):
    """A line of a section has lost its comment."""

    number: int
    text: str


@dataclass
class Sections:
    """The sections of a file stand under their long names, and each has at least one line."""

    path: PathArg
    bodies: dict[str, list[Line]] = field(default_factory=dict)
    starts: dict[str, int] = field(default_factory=dict)  # The line of each heading.
    beside: bool = False  # Whether relative paths start from the file's own folder only.

    def take(self, name: str) -> list[Line]:
        """Remove a section and return its lines."""
        return self.bodies.pop(name, [])


def read_sections(path: PathArg) -> Sections:
    """Read the sections of a file."""
    sections = Sections(path)
    current = None
    for number, whole in enumerate(read_lines(path, "fields"), 1):
        sections.beside |= whole == BESIDE_MARK
        text = whole.partition("#")[0].strip()
        if text.startswith("[") and text.endswith("]"):
            written = text[1:-1].strip()
            name = SHORT_FORMS.get(written, written)
            current = sections.bodies.setdefault(name, [])
            sections.starts.setdefault(name, number)
        elif text and current is None:
            message = "expected a section such as [feature]; is it a moses.ini?"
            raise InputError(message, path, number)
        elif text and current is not None:
            current.append(Line(number, text))
    if not sections.bodies:
        raise InputError("has no sections; is it a moses.ini?", path)
    _settle_empty_sections(sections)
    sections.beside |= _is_export(sections)
    return sections


def _feature_arguments(sections: Sections) -> list[dict[str, str]]:
    words_by_line = (line.text.split(" ")[1:] for line in sections.bodies.get("feature", []))
    return [dict(word.partition("=")[::2] for word in words) for words in words_by_line]


def _is_ours(sections: Sections) -> bool:
    """Return whether moses-ext wrote the file. Unlike Moses's scripts, it names every feature."""
    features = _feature_arguments(sections)
    return bool(features) and all("name" in arguments for arguments in features)


def _is_export(sections: Sections) -> bool:
    """Return whether the file is an export, even one without the mark, by its models' names."""
    models = [arguments for arguments in _feature_arguments(sections) if "path" in arguments]
    return _is_ours(sections) and all(m["path"].startswith(f"{m['name']}.") for m in models)


def _settle_empty_sections(sections: Sections) -> None:
    """Drop empty sections, as Moses does. Our first release wrote a switch that is on as one."""
    for name in [name for name, lines in sections.bodies.items() if not lines]:
        start = sections.starts[name]
        if name in SWITCHES and _is_ours(sections):
            sections.bodies[name] = [Line(start, "1")]
            continue
        del sections.bodies[name]
        if name in SWITCHES:
            log.warning("[%s] is empty, so it is off, as in Moses; write 1 under it", name)
