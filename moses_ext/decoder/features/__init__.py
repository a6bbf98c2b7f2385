"""Each module here holds one kind of [feature] line, as a `FeatureKind` named `KIND`."""

from moses_ext.decoder.features.checking import check_features, decoding_paths

__all__ = ["check_features", "decoding_paths"]
