"""A phrase that a table cannot translate borrows the translations of its paraphrases.

This is the method of Callison-Burch, Koehn and Osborne (2006). The lexicon is of the source
language, and must come from other text than the table, or it has no new phrases.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from itertools import chain

from moses_base.errors import InputError, PathArg
from moses_base.progress import log
from moses_base.streams import rereadable
from moses_base.writer import write_lines
from phrase_tables.lexica.lexicon import read_lexicon
from phrase_tables.lexica.settings import BackOffSettings
from phrase_tables.table import table_blocks

_SEPARATOR = " ||| "
_BORROWED = 10  # This many entries are made for each new phrase.
_PROBABILITIES = 4  # Moses's tables start with these; further scores are copied as they are.


def _rows(table: PathArg) -> Iterator[tuple[int, str]]:
    for block in table_blocks(table):
        yield from enumerate(block.data.decode().split("\n")[:-1], block.first_line)


def add_back_off(settings: BackOffSettings) -> int:
    """Write the table and then the borrowed entries, and return the number of those."""
    lexicon = read_lexicon(settings.lexicon).ranked()
    wanted = {*lexicon.sources, *lexicon.targets}
    entries: dict[str, list[tuple[str, list[float]]]] = defaultdict(list)
    with rereadable(settings.table) as table:
        for number, row in _rows(table):
            if row.partition(_SEPARATOR)[0] in wanted:
                try:
                    source, target, scores, *_ = row.split(_SEPARATOR)
                    entries[source].append((target, [float(x) for x in scores.split()]))
                except ValueError:
                    message = "expected `source ||| target ||| scores`; check the table"
                    raise InputError(message, settings.table, number) from None
        borrowed: dict[str, dict[str, list[float]]] = defaultdict(dict)
        chances = lexicon.probability.tolist()
        for new, known, chance in zip(lexicon.sources, lexicon.targets, chances, strict=True):
            if new not in entries and chance >= settings.min_probability:
                for target, values in entries.get(known, ()):
                    scaled = [chance * value for value in values[:_PROBABILITIES]]
                    borrowed[new].setdefault(target, scaled + values[_PROBABILITIES:])
        added = [
            _SEPARATOR.join([source, target, " ".join(f"{x:.6g}" for x in values)])
            for source, found in borrowed.items()
            for target, values in nlargest(_BORROWED, found.items(), key=lambda e: math.prod(e[1]))
        ]
        write_lines(settings.output, chain((row for _, row in _rows(table)), added))
    log.info("%s phrases borrowed %s entries", f"{len(borrowed):,}", f"{len(added):,}")
    if not added:
        log.warning("the table has every phrase of the lexicon, or none; check their languages")
    return len(added)
