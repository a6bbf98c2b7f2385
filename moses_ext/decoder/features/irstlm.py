"""IRSTLM is an ARPA model whose unknown words share the probability of <unk>."""

from dataclasses import dataclass

from moses_base.settings import setting
from moses_ext.decoder import _native
from moses_ext.decoder.features.kenlm import NgramSettings, check_order
from moses_ext.decoder.features.kind import (
    CheckedFeature,
    FeatureKind,
)
from moses_ext.decoder.loader import Loader


@dataclass(frozen=True)
class IrstlmSettings(NgramSettings):
    dub: int = setting(10_000_000, "The number of words that the language is taken to have.", low=1)


def _load(feature: CheckedFeature[IrstlmSettings], loader: Loader) -> list[_native.Feature]:
    model, settings = loader.language_model(feature), feature.settings
    return [
        _native.ngram_model(
            model, settings.factor, counts_unknown=settings.oov_feature, possible_words=settings.dub
        )
    ]


KIND = FeatureKind(
    settings=IrstlmSettings, score_count=IrstlmSettings.score_count, check=check_order, load=_load
)
