"""A plugin's own settings come from `settings:` in a config, or from `--setting KEY=VALUE`."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, field
from typing import Any

from moses_base.errors import InputError, suggest
from moses_base.settings import (
    Option,
    Record,
    Settings,
    default_of,
    each_value,
    options_of,
    type_of,
)

Scalar = str | int | float | bool
PartValues = Mapping[str, Scalar | Sequence[Scalar]]

_NOUNS: dict[type, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a text",
}


def key_and_value(word: str) -> tuple[str, str]:
    """Split a word of the form KEY=VALUE."""
    key, equals, value = word.partition("=")
    if not (key and equals):
        raise ValueError(f"needs KEY=VALUE, not '{word}'")
    return key, value


def part_settings(about: str) -> PartValues:
    """Declare the field `settings`, whose values go to the part that the job uses."""
    option = Option(
        about,
        {
            "flags": ("--setting",),
            "metavar": "KEY=VALUE",
            "parse": key_and_value,
            "in_config": True,
        },
    )
    return field(default_factory=dict, metadata={"option": option})


def read_record(record: type[Record], values: PartValues, owner: str) -> Record:
    """Return the record that the values describe. `owner` is what messages call the part."""
    names = options_of(record)
    for name in values:
        if name not in names:
            remedy = suggest(name, names) if names else "it has none"
            raise InputError(f"unknown setting '{name}' of {owner}; {remedy}")
    for name in names:
        if name not in values and default_of(record, name) is MISSING:
            raise InputError(f"{owner} needs the setting '{name}'")
    converted = {}
    for name, value in values.items():
        kind, is_sequence = type_of(record, name)
        converted[name] = (
            tuple(_convert(name, kind, item) for item in each_value(value))
            if is_sequence
            else _convert(name, kind, value)
        )
    return record(**converted)


def with_files(
    record: type[Settings], values: PartValues, change: Callable[[str], Any]
) -> PartValues:
    """Return the values with `change` applied to each path of a file that the part reads."""
    changed = dict(values)
    for name, option in options_of(record).items():
        if option.role == "input" and name in values:
            files = [change(str(path)) for path in each_value(values[name])]
            changed[name] = files if isinstance(values[name], list | tuple) else files[0]
    return changed


def _convert(name: str, kind: type, value: object) -> object:
    """Return the value as the field's type. The command line gives every value as a text."""
    if type(value) is kind or kind not in _NOUNS:
        return value
    if kind is str and isinstance(value, os.PathLike):
        return os.fspath(value)
    try:
        if kind is bool and isinstance(value, str):
            return {"true": True, "false": False}[value.lower()]
        if (kind, type(value)) in ((int, str), (float, str), (float, int)):
            return kind(value)
    except (KeyError, ValueError):
        pass
    raise InputError(f"{name} needs {_NOUNS[kind]}, not '{value}'")
