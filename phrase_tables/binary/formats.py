"""This module lists Moses's binary formats, and tells from a path which one a table has."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from moses_base.errors import PathArg
from phrase_tables.binary import _native


class Reading(NamedTuple):
    """These are the arguments of a moses.ini that change what is read from a table."""

    target_factors: int = 1
    limit: int = 0  # An on-disk table gives only a phrase's first translations, or all for 0.
    reordering: bool = False  # A probing table gives the reordering scores that it holds.


class Format(NamedTuple):
    """A format says how its files are named, and opens them."""

    noun: str
    open: Callable[[bytes, Reading], _native.Table]
    ending: str = ""  # A moses.ini may leave out this end of a table's name.
    witness: str = ""  # The full name with this appended is a file that every such table has.
    needs_pairs: bool = False  # Whether it can only be asked for whole pairs of phrases.


COMPACT_PHRASES = Format(
    noun="a compact table",
    ending=".minphr",
    open=lambda name, _: _native.open_compact_phrases(name),
)
COMPACT_REORDERING = Format(
    noun="a compact reordering table",
    ending=".minlexr",
    open=lambda name, _: _native.open_compact_reordering(name),
    needs_pairs=True,
)
PROBING = Format(
    noun="a probing table",
    witness="/probing_hash.dat",
    open=lambda name, how: _native.open_probing(name, how.target_factors, how.reordering),
)
ON_DISK = Format(
    noun="an on-disk table",
    witness="/Source.dat",
    open=lambda name, how: _native.open_on_disk(name, how.limit),
)
TREE_PHRASES = Format(
    noun="a binarised table",
    ending=".binphr",
    witness=".idx",
    open=lambda name, _: _native.open_tree_phrases(name, os.path.lexists(name + b".srctree.wa")),
)
TREE_REORDERING = Format(
    noun="a binarised reordering table",
    ending=".binlexr",
    witness=".idx",
    open=lambda name, _: _native.open_tree_reordering(name, os.path.lexists(name + b".voc1")),
)
FORMATS = (COMPACT_PHRASES, PROBING, ON_DISK, TREE_PHRASES, COMPACT_REORDERING, TREE_REORDERING)


class Located(NamedTuple):
    """A binary table has a format, and a full name that includes the format's ending."""

    format: Format
    name: str


def locate_binary(path: PathArg, formats: Sequence[Format]) -> Located | None:
    """Return the table of one of these formats that the path names, with or without its ending."""
    for format_ in formats:
        name = os.fspath(path).removesuffix(format_.witness).removesuffix(format_.ending)
        if os.path.isfile(name + format_.ending + format_.witness):  # noqa: PTH113
            return Located(format_, name + format_.ending)
    return None


def find_binary(path: PathArg) -> Located | None:
    """Return the binary table that the path names. A text table of that very name comes first."""
    name = os.fspath(path)
    is_binary_name = name.endswith(tuple(each.ending + each.witness for each in FORMATS))
    is_text = name == "-" or (os.path.exists(name) and not os.path.isdir(name))  # noqa: PTH110, PTH112
    return None if is_text and not is_binary_name else locate_binary(path, FORMATS)
