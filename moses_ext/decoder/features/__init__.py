"""Most modules here hold one kind of [feature] line, as a `FeatureKind` named `KIND`."""
