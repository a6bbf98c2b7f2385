"""A config's flat `settings` of an RAE lexicon, as the records that the RAE takes."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from moses_base.errors import InputError, suggest
from phrase_tables.rae.settings import CodeBookSettings, SearchSettings, TrainingSettings

_GROUPS = (CodeBookSettings, TrainingSettings, SearchSettings)


def grouped(
    settings: Mapping[str, Any],
) -> tuple[CodeBookSettings, TrainingSettings, SearchSettings]:
    """Checked by name, type and range."""
    defaults = {field.name: field.default for group in _GROUPS for field in fields(group)}
    for name, value in settings.items():
        if name not in defaults:
            raise InputError(f"unknown setting '{name}'; {suggest(name, defaults)}")
        kind = type(defaults[name])
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise InputError(f"{name} needs a value such as {defaults[name]}, not '{value}'")

    def own(group: Any) -> dict[str, Any]:
        return {
            field.name: settings[field.name] for field in fields(group) if field.name in settings
        }

    return (
        CodeBookSettings(**own(CodeBookSettings)),
        TrainingSettings(**own(TrainingSettings)),
        SearchSettings(**own(SearchSettings)),
    )
