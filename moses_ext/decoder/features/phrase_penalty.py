"""PhrasePenalty counts the phrases of the translation."""

from moses_ext.decoder import _native
from moses_ext.decoder.features.kind import (
    FeatureKind,
)

KIND = FeatureKind(load=lambda feature, loader: [_native.phrase_penalty()], only_once=True)
