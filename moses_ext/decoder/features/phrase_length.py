"""PhraseLengthFeature has a sparse value for each length of a pair's source, target, and both."""

from moses_ext.decoder import _native
from moses_ext.decoder.features.kind import (
    FeatureKind,
)

KIND = FeatureKind(load=lambda feature, loader: [_native.phrase_length()], score_count=0)
