"""Most pairs of a general table were seen once, and a domain needs few of those.

Johnson et al. (2007) drop nearly all of them. For a small table that costs some quality, so we keep
the short ones, and those whose target phrase stands in the domain's text.
"""

from collections.abc import Iterable

import numpy as np

from moses_base.errors import PathArg
from phrase_tables.entries import PAIR_COUNT, Phrases, Rows, find, phrase_hashes

_LONGEST_SHORT_PHRASE = 2
_LONGEST_TARGET = 5


class DomainPruner:
    """A pruner judges entries by tokenised target text of the domain."""

    def __init__(self, texts: Iterable[PathArg]) -> None:
        self._targets = phrase_hashes(texts, _LONGEST_TARGET)

    def kept(self, block: Phrases) -> Rows:
        """Return the rows to keep. A table without counts keeps all."""
        longer_side = np.maximum(block.source_length, block.target_length)
        is_short = (block.source_length == 1) | (longer_side <= _LONGEST_SHORT_PHRASE)
        is_kept = is_short | (block.counts[:, PAIR_COUNT] != 1)
        doubtful = np.flatnonzero(~is_kept & (block.target_length <= _LONGEST_TARGET))
        is_kept[doubtful[find(self._targets, block.target[doubtful])[0]]] = True
        return np.flatnonzero(is_kept)
