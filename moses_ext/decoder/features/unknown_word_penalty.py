"""UnknownWordPenalty adds -100 for each word that no table has."""

from moses_ext.decoder import _native
from moses_ext.decoder.features.kind import (
    FeatureKind,
)

KIND = FeatureKind(
    load=lambda feature, loader: [_native.unknown_word_penalty()],
    default_weight=1.0,
    only_once=True,
)
