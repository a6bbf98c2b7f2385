"""A step holds a part's own settings with a `File` for each path, so that its content is hashed."""

import os
from collections.abc import Mapping, Sequence

from moses_base.part_settings import PartValues, Scalar
from moses_base.settings import each_value
from moses_ext.experiment.step import File

StoredValues = Mapping[str, Scalar | File | Sequence[Scalar | File]]


def plain_values(values: StoredValues) -> PartValues:
    """Return the settings with a path for each file, as the part's record reads them."""
    plain: dict[str, Scalar | Sequence[Scalar]] = {}
    for name, value in values.items():
        items = [os.fspath(item) if isinstance(item, File) else item for item in each_value(value)]
        plain[name] = items if isinstance(value, list | tuple) else items[0]
    return plain
