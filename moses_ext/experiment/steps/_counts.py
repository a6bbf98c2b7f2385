"""Several steps report just how much they wrote."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entries:
    """This is the size of a table or a lexicon."""

    entries: int


@dataclass(frozen=True)
class Lines:
    """This is the size of a text."""

    lines: int
