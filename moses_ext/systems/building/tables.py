"""These functions join new phrase and reordering tables with those of a system."""

from collections.abc import Mapping
from pathlib import Path

from moses_base.errors import InputError, PathArg
from moses_ext.decoder.ini.ini import Feature, Ini
from moses_ext.systems.building.factors import with_plain_table, with_words_of
from phrase_tables.table import score_count
from phrase_tables.tools.combine import combine_tables

USUAL_TABLE_WEIGHTS = (0.2, 0.2, 0.2, 0.2)  # Moses's training starts with these.

_OUR_REORDERING = "wbe-msd-bidirectional-fe"


def _reordering_feature(ini: Ini) -> Feature | None:
    """Return the system's reordering table, if it is text of the type that our training writes."""
    for feature in ini.features:
        is_our_type = feature.arguments.get("type", "").startswith(_OUR_REORDERING)
        if is_our_type and feature.text_file() and not feature.has_factors:
            return feature
    return None


def reordering_table(ini: Ini) -> Path | None:
    """Return the system's reordering table, if new ones can join it."""
    feature = _reordering_feature(ini)
    return feature.text_file() if feature else None


def mixed_reordering(ini: Ini, tables: Mapping[Path, float], output: Path) -> Path | None:
    """Write the mixture of the system's reordering table, at weight 1, with some weighted others.

    Return None if the system has none that they can join. A weight of 0 only adds new pairs.
    """
    old = reordering_table(ini)
    if old is None:
        return None
    if any(tables.values()):
        combine_tables([old, *tables], output, weights=[1.0, *tables.values()], skip_missing=True)
    else:
        combine_tables([old, *tables], output, method="fill-up")
    return output


def with_reordering(ini: Ini, table: Path | None) -> Ini:
    """Return the system with a result of `mixed_reordering` in place of its own table."""
    feature = _reordering_feature(ini)
    return ini.with_path(feature.name, "path", table) if feature and table else ini


def with_second_table(ini: Ini, table: PathArg, folder: Path) -> Ini:
    """Return the system with a table as a decoding path of its own, weighted as its first one."""
    first = next(feature for feature in ini.features if feature.is_phrase_table)
    weights = ini.weights[first.name]
    if len(weights) != score_count(table):
        weights = USUAL_TABLE_WEIGHTS
    return with_plain_table(ini, table, weights, folder)


def with_interpolated_table(ini: Ini, table: PathArg, share: float, folder: Path) -> Ini:
    """Return the system with a linear mixture of its first table and another, which has `share`."""
    first = next(feature for feature in ini.features if feature.is_phrase_table)
    old, scores = first.text_file(), score_count(table)
    if old is None or first.has_factors or len(ini.weights[first.name]) != scores:
        raise InputError(
            f"`table: interpolate` needs a text table with {scores} scores and without factors; "
            "use `table: second`"
        )
    combined = folder / Path(table).name
    combine_tables([old, table], combined, weights=[1 - share, share])
    return with_words_of(ini, table, folder).with_path(first.name, "path", combined)
