"""A config's flat settings of an RAE lexicon or a classifier, as the records that they take."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from moses_base.errors import InputError, suggest
from phrase_tables.rae.settings import CodeBookSettings, SearchSettings, TrainingSettings


def _records(settings: Mapping[str, Any], *groups: Any) -> list[Any]:
    """Checked by name, type and range."""
    defaults = {field.name: field.default for group in groups for field in fields(group)}
    for name, value in settings.items():
        if name not in defaults:
            raise InputError(f"unknown setting '{name}'; {suggest(name, defaults)}")
        kind = type(defaults[name])
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise InputError(f"{name} needs a value such as {defaults[name]}, not '{value}'")
    return [
        group(**{f.name: settings[f.name] for f in fields(group) if f.name in settings})
        for group in groups
    ]


def grouped(
    settings: Mapping[str, Any],
) -> tuple[CodeBookSettings, TrainingSettings, SearchSettings]:
    """Those of a lexicon."""
    book, training, search = _records(settings, CodeBookSettings, TrainingSettings, SearchSettings)
    return book, training, search
