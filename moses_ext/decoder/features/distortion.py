"""Distortion counts the source words that are jumped over, as a negative number."""

from moses_ext.decoder import _native
from moses_ext.decoder.features.kind import (
    FeatureKind,
)

KIND = FeatureKind(load=lambda feature, loader: [_native.Distortion()], only_once=True)
