"""WordPenalty counts the words of the translation, as a negative number."""

from moses_ext.decoder import _native
from moses_ext.decoder.features.kind import (
    FeatureKind,
)

KIND = FeatureKind(load=lambda feature, loader: [_native.word_penalty()], only_once=True)
