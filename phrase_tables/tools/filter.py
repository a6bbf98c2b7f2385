"""This tool filters a phrase or reordering table to the phrases of some input text."""

from contextlib import ExitStack

from moses_base.errors import InputError, blame
from moses_base.reader import Block, read_blocks
from moses_base.settings import public_function
from moses_base.streams import rereadable
from moses_base.threads import ordered_map, thread_count
from moses_base.writer import open_output
from phrase_tables._native import TextPhrases
from phrase_tables.table import table_blocks
from phrase_tables.tools.settings import FilterSettings


def run_filtering(settings: FilterSettings) -> int:
    """Keep the entries whose source phrase is in the tokenised `inputs`, and return their number.

    A decoder translates those inputs with the result just as with the whole table.
    """
    phrases = TextPhrases()

    def keep(block: Block) -> bytes:
        with blame(settings.table):
            return phrases.filter(block.data, block.first_line)

    kept = 0
    with ExitStack() as stack:
        texts = [stack.enter_context(rereadable(text)) for text in settings.inputs]
        for text in texts:
            for block in read_blocks(text, "tokens"):
                phrases.add(block.data)
        file = stack.enter_context(open_output(settings.output))
        blocks = table_blocks(settings.table, texts=texts)
        for lines in ordered_map(keep, blocks, thread_count(settings.threads)):
            file.write(lines)
            kept += lines.count(b"\n")
        if kept == 0 and not settings.allow_empty:
            raise InputError(
                "the filter left nothing: no source phrase is in the input; "
                "check its language, case and tokenisation",
                settings.table,
            )
    return kept


filter_table = public_function("filter_table", FilterSettings, run_filtering)
