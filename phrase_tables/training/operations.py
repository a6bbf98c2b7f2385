"""This module writes an aligned corpus as the text that an operation sequence model learns from."""

from moses_base.errors import PathArg
from moses_base.threads import ordered_map
from moses_base.writer import open_output
from phrase_tables._native import Alignments, OperationWriter
from phrase_tables.parallel import Corpus

_PAIRS_PER_TASK = 2048


def write_operations(corpus: Corpus, links: Alignments, output: PathArg, threads: int) -> None:
    """Write one line of operations for each pair that has words on both sides."""
    writer = OperationWriter(corpus.source, corpus.target, links)
    starts = range(0, len(links), _PAIRS_PER_TASK)
    blocks = ordered_map(
        lambda start: writer.lines(start, start + _PAIRS_PER_TASK), starts, threads
    )
    with open_output(output) as file:
        file.writelines(blocks)
