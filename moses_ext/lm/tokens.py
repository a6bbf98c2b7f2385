"""This module turns text into word ids, with </s> after each line. See native/tokens.hh."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from moses_base.threads import ordered_map
from moses_ext.lm._native import NumberedBlock, Words

Ids = NDArray[np.uint32]

UNKNOWN, BEGIN, END = range(3)


def number_blocks(blocks: Iterable[bytes], words: Words, threads: int) -> Iterator[Ids]:
    """Return the ids of each block. New words are added to `words` in order of appearance."""
    return map(words.renumber, ordered_map(NumberedBlock, blocks, threads))
