"""This tool combines tables by linear interpolation, or by fill-up (Bisazza et al. 2011)."""

from contextlib import ExitStack

from moses_base.errors import InputError, display_name
from moses_base.progress import log
from moses_base.settings import public_function
from moses_base.writer import open_output
from phrase_tables._native import TableMerger
from phrase_tables.table import open_sorted
from phrase_tables.tools.settings import CombineSettings


def run_combining(settings: CombineSettings) -> int:
    """Write the union of the tables, and return its number of entries.

    "linear" takes each score's weighted mean. A pair that a table lacks counts as 0 there, unless
    `skip_missing`, which suits reordering tables. "fill-up" takes the scores of the first table
    that has the pair; `provenance` adds a score for each later table, 1/e for its pairs and else 1.
    Links, counts and columns with the score 2.718 always come from the first table with the pair.
    """
    entries = 0
    with ExitStack() as stack:
        tables = [
            stack.enter_context(open_sorted(table, probabilities=True, texts=settings.inputs))
            for table in settings.tables
        ]
        for path, table in zip(settings.tables, tables, strict=True):
            if table.score_count != tables[0].score_count:
                raise InputError(
                    f"has {table.score_count} scores but {display_name(settings.tables[0])} has "
                    f"{tables[0].score_count}; combine tables of one kind",
                    path,
                )
        indicators = {column for table in tables for column in table.indicators}
        merger = TableMerger(
            settings.shares,
            settings.fills_up,
            settings.provenance,
            settings.skip_missing,
            indicators,
        )
        file = stack.enter_context(open_output(settings.output))
        while (hungry := merger.hungry()) is not None:
            block = next(tables[hungry].blocks, None)
            lines = merger.feed(hungry, b"" if block is None else block.data)
            file.write(lines)
            entries += lines.count(b"\n")
    if merger.repeats():
        log.warning("lines left out that repeat a pair of their table: %d", merger.repeats())
    return entries


combine_tables = public_function("combine_tables", CombineSettings, run_combining)
