"""These functions turn the size that a user asks for into a number of pool lines."""

from moses_base.progress import log
from moses_ext.selection.corpus import Corpus, Integers
from moses_ext.selection.settings import SelectSettings
from moses_ext.selection.sweep import lines_for


def lines_asked_for(settings: SelectSettings, pool: Corpus) -> int:
    """Return the number of lines asked for, or 0 if the size is in words or not given."""
    return lines_for(settings.percent, len(pool)) if settings.percent else settings.lines or 0


def cut_to_size(settings: SelectSettings, pool: Corpus, order: Integers) -> Integers:
    """Return the start of the ranking that has the size asked for."""
    lines = lines_asked_for(settings, pool)
    chosen = pool.reaching(order, settings.words) if settings.words else order[:lines]
    words = int(pool.lengths[chosen].sum())
    if len(chosen) < lines or words < (settings.words or 0):
        log.warning(
            "only %s lines with %s words can be selected, which is less than was asked for",
            f"{len(chosen):,}",
            f"{words:,}",
        )
    return chosen
