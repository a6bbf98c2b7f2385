"""This tool writes Moses's compact tables, which both decoders open at once."""

import os

from moses_base.errors import blame
from moses_base.settings import public_function
from moses_base.writer import open_output
from phrase_tables.binary._native import CompactWriter
from phrase_tables.binary.formats import COMPACT_REORDERING
from phrase_tables.table import open_sorted
from phrase_tables.tools.settings import CompactSettings


def run_compacting(settings: CompactSettings) -> int:
    """Write a table in compact form, and return its size in bytes.

    The output's ending says which kind it is: .minphr for phrases, and .minlexr for reordering.
    """
    is_reordering = os.fspath(settings.output).endswith(COMPACT_REORDERING.ending)
    with open_sorted(settings.table) as table, blame(settings.table):
        writer = CompactWriter(is_reordering, table.score_count)
        for block in table.blocks:
            writer.count(block.data, block.first_line)
        for block in table.again():
            writer.encode(block.data, block.first_line)
        content = writer.finish()
    with open_output(settings.output) as file:
        return file.write(content)


compact_table = public_function("compact_table", CompactSettings, run_compacting)
