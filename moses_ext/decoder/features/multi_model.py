"""PhraseDictionaryMultiModel interpolates the probabilities of other tables while decoding."""

from collections.abc import Sequence
from dataclasses import dataclass

from moses_base.errors import InputError
from moses_base.settings import required, setting
from moses_ext.decoder import _native
from moses_ext.decoder.features.checking import require_input_factors
from moses_ext.decoder.features.kind import (
    CheckedFeature,
    FeatureKind,
)
from moses_ext.decoder.features.phrase_table import TranslationSettings
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.loader import Loader


@dataclass(frozen=True, kw_only=True)
class MixtureSettings(TranslationSettings):
    components: tuple[str, ...] = required("The names of the tables that are mixed.")
    lambda_: tuple[float, ...] = required(
        "A weight for each table, or for each score and table.", low=0
    )
    mode: str = setting("interpolate", "How the tables are mixed.", choices=("interpolate",))

    def mixing_weights(self, scores: int) -> list[list[float]]:
        """Return each component's weight for each score. To interpolate, they sum to 1."""
        size = len(self.components)
        if len(self.lambda_) not in (size, size * scores):
            raise InputError(f"lambda needs {size} or {size * scores} weights")
        rows = [self.lambda_[at : at + size] for at in range(0, len(self.lambda_), size)]
        if not all(any(row) for row in rows):
            raise InputError("lambda gives a score no weight in any table")
        totals = [sum(row) if self.mode == "interpolate" else 1 for row in rows]
        scaled = [
            [weight / total for weight in row] for row, total in zip(rows, totals, strict=True)
        ]
        return scaled * (scores // len(rows))


def require_tables(names: Sequence[str], scores: int, ini: Ini) -> None:
    """Refuse components that are not stored phrase tables with this number of scores."""
    for table in map(ini.feature, names):
        if not table.is_phrase_table or "path" not in table.arguments:
            raise InputError(f"the component {table.name} must be a phrase table with a path")
        if table.arguments.get("num-features") != str(scores):
            raise InputError(f"the component {table.name} must have num-features={scores}")


def _check(feature: CheckedFeature[MixtureSettings], ini: Ini) -> None:
    require_input_factors(feature.name, feature.settings.input_factor, ini)
    require_tables(feature.settings.components, len(feature.weights), ini)
    feature.settings.mixing_weights(len(feature.weights))


def _load(feature: CheckedFeature[MixtureSettings], loader: Loader) -> list[_native.TableFeature]:
    settings = feature.settings
    components = [loader.table_number(name) for name in settings.components]
    weights = settings.mixing_weights(len(feature.weights))
    return [
        settings.translating(_native.InterpolatedTable(components, weights, settings.table_limit))
    ]


KIND = FeatureKind(
    settings=MixtureSettings,
    score_count=None,
    check=_check,
    components=lambda settings: settings.components,
    load=_load,
)
