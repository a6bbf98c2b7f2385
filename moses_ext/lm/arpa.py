"""This module writes the frame of an ARPA file around its entries."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from moses_base.errors import PathArg
from moses_base.progress import Progress
from moses_base.writer import open_output

ENTRIES_PER_PIECE = 1 << 14


def write_arpa(
    output: PathArg, sizes: Sequence[int], section: Callable[[int], Iterable[bytes]]
) -> None:
    """Write a model with `sizes` n-grams by order. `section(order)` gives their text in pieces."""
    progress = Progress("writing the language model", "n-grams", sum(sizes))
    with open_output(output) as file:
        file.write(b"\\data\\\n")
        file.writelines(b"ngram %d=%d\n" % pair for pair in enumerate(sizes, 1))
        for order in range(1, len(sizes) + 1):
            file.write(b"\n\\%d-grams:\n" % order)
            for piece in section(order):
                file.write(piece)
                progress.advance(int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n"))))
        file.write(b"\n\\end\\\n")
