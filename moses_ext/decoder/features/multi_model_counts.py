"""PhraseDictionaryMultiModelCounts computes the four standard scores from weighted counts."""

from dataclasses import dataclass
from pathlib import Path

from moses_base.errors import InputError
from moses_base.reader import read_blocks
from moses_base.settings import input_file, required, setting
from moses_ext.decoder import _native
from moses_ext.decoder.features.checking import require_input_factors
from moses_ext.decoder.features.kind import (
    CheckedFeature,
    FeatureKind,
)
from moses_ext.decoder.features.multi_model import MixtureSettings, require_tables
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.ini.parameters import FALSE_WORDS
from moses_ext.decoder.loader import Loader

_SCORES = 4
_COUNTS = 3  # A component has the counts of a pair, of its target, and of its source.


@dataclass(frozen=True, kw_only=True)
class CountsSettings(MixtureSettings):
    target_table: tuple[str, ...] = required("For each component, its table of target counts.")
    lex_e2f: tuple[str, ...] = input_file(
        "For each, the counts of source words given target words."
    )
    lex_f2e: tuple[str, ...] = input_file(
        "For each, the counts of target words given source words."
    )
    mode: str = setting(
        "instance_weighting",
        "Whether the weights apply to counts or to probabilities.",
        choices=("instance_weighting", "interpolate"),
    )


def _check(feature: CheckedFeature[CountsSettings], ini: Ini) -> None:
    settings = feature.settings
    require_input_factors(feature.name, settings.input_factor, ini)
    lists = settings.components, settings.target_table, settings.lex_e2f, settings.lex_f2e
    if len(set(map(len, lists))) > 1:
        raise InputError("target-table, lex-e2f and lex-f2e need one item for each component")
    require_tables(settings.components, _COUNTS, ini)
    require_tables(settings.target_table, 1, ini)
    for table in map(ini.feature, settings.target_table):
        if table.arguments.get("filterable", "true").lower() not in FALSE_WORDS:
            raise InputError(f"{table.name} holds target phrases, so it needs filterable=false")
    settings.mixing_weights(_SCORES)


def _word_counts(file: Path) -> _native.WordCounts:
    counts = _native.WordCounts()
    for block in read_blocks(file, "words"):
        counts.add_lines(block.data, block.first_line)
    return counts


def _load(feature: CheckedFeature[CountsSettings], loader: Loader) -> list[_native.TableFeature]:
    settings = feature.settings
    lists = settings.components, settings.target_table, settings.lex_e2f, settings.lex_f2e
    components = [
        _native.CountedComponent(
            loader.table_number(pairs),
            loader.table_number(targets),
            loader.once(Path(e2f), _word_counts),
            loader.once(Path(f2e), _word_counts),
        )
        for pairs, targets, e2f, f2e in zip(*lists, strict=True)
    ]
    weights = settings.mixing_weights(_SCORES)
    interpolates = settings.mode == "interpolate"
    return [settings.translating(_native.CountedTable(components, weights, interpolates))]


KIND = FeatureKind(
    settings=CountsSettings,
    score_count=_SCORES,
    check=_check,
    components=lambda settings: (*settings.components, *settings.target_table),
    load=_load,
)
