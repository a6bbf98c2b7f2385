"""Filtering a phrase or reordering table to the phrases of some input text."""

from collections.abc import Sequence

from moses_base.errors import InputError, PathArg, blame
from moses_base.reader import Block, read_blocks
from moses_base.threads import ordered_map, thread_count
from moses_base.writer import open_output
from phrase_tables._native import TextPhrases
from phrase_tables.parallel import require_one_stdin
from phrase_tables.table import table_blocks


def filter_table(
    table: PathArg,
    inputs: Sequence[PathArg],
    output: PathArg,
    *,
    threads: int | None = None,
    allow_empty: bool = True,
) -> int:
    """Keep the entries whose source phrase is in the tokenised `inputs`, and return their number.

    A decoder translates those inputs with the result just as with the whole table.
    """
    threads = thread_count(threads)
    require_one_stdin(table, *inputs)
    phrases = TextPhrases()
    for text in inputs:
        for block in read_blocks(text, "tokens"):
            phrases.add(block.data)

    def keep(block: Block) -> bytes:
        with blame(table):
            return phrases.filter(block.data, block.first_line)

    kept = 0
    with open_output(output) as file:
        for lines in ordered_map(keep, table_blocks(table), threads):
            file.write(lines)
            kept += lines.count(b"\n")
        if kept == 0 and not allow_empty:
            raise InputError(
                "the filter left nothing: no source phrase is in the input; "
                "check its language, case and tokenisation",
                table,
            )
    return kept
