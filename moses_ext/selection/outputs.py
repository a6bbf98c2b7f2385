"""These functions write the chosen lines and the scores."""

from collections.abc import Iterator

import numpy as np

from moses_base.errors import InputError, PathArg
from moses_base.reader import Skipped, read_blocks
from moses_base.writer import open_output, write_lines
from moses_ext.selection.corpus import Floats, Integers

_BATCH_LINES = 1 << 16


def copy_lines(pool: PathArg, pool_lines: int, chosen: Integers, output: PathArg) -> None:
    """Read the pool again and write the chosen lines, unchanged, in the order given."""
    places = np.argsort(chosen)
    ascending = chosen[places]
    found = [b""] * len(chosen)
    seen = 0
    for data, _, lines in read_blocks(pool, "raw", skipped=Skipped(bad_encoding=True)):
        low, high = np.searchsorted(ascending, [seen, seen + lines])
        starts = np.concatenate(
            [[0], np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1]
        )
        local = ascending[low:high] - seen
        spans = zip(starts[local].tolist(), starts[local + 1].tolist(), strict=True)
        for place, (start, end) in zip(places[low:high].tolist(), spans, strict=True):
            found[place] = data[start:end]
        seen += lines
    if seen != pool_lines:
        raise InputError("changed while it was being read; select again", pool)
    with open_output(output) as file:
        for first in range(0, len(found), _BATCH_LINES):
            file.write(b"".join(found[first : first + _BATCH_LINES]))


def write_scores(output: PathArg, scores: Floats, chosen: Integers) -> None:
    """Write one row for each pool line, in the pool's order."""
    selected = np.zeros(len(scores), np.uint8)
    selected[chosen] = 1

    def rows() -> Iterator[str]:
        yield "line\tscore\tselected"
        for first in range(0, len(scores), _BATCH_LINES):
            part = slice(first, first + _BATCH_LINES)
            pairs = zip(scores[part].tolist(), selected[part].tolist(), strict=True)
            for line, (score, flag) in enumerate(pairs, first + 1):
                yield f"{line}\t{score:.10g}\t{flag}"

    write_lines(output, rows())
