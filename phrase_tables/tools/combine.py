"""Combining tables by linear interpolation, or by fill-up (Bisazza et al. 2011)."""

import math
from collections.abc import Sequence
from contextlib import ExitStack

from moses_base.errors import InputError, PathArg, display_name, suggest
from moses_base.progress import log
from moses_base.writer import open_output
from phrase_tables._native import TableMerger
from phrase_tables.parallel import require_one_stdin
from phrase_tables.table import open_sorted

METHODS = ("linear", "fill-up")


def _shares(weights: Sequence[float] | None, tables: int) -> list[float]:
    weights = [1.0] * tables if weights is None else weights
    if len(weights) != tables:
        raise InputError(f"there are {len(weights)} weights for {tables} tables; give one for each")
    if not all(weight > 0 for weight in weights) or not math.isfinite(sum(weights)):
        raise InputError("each weight must be a number above 0; leave out a table that has none")
    return [weight / sum(weights) for weight in weights]


def combine_tables(
    tables: Sequence[PathArg],
    output: PathArg,
    *,
    method: str = "linear",
    weights: Sequence[float] | None = None,
    skip_missing: bool = False,
    provenance: bool = False,
) -> int:
    """Write the union of the tables, and return its number of entries.

    "linear" takes each score's weighted mean. A pair that a table lacks counts as 0 there, unless
    `skip_missing`, which suits reordering tables. "fill-up" takes the scores of the first table
    that has the pair; `provenance` adds a score for each later table, 1/e for its pairs and else 1.
    Links and counts always come from the first table that has the pair.
    """
    if method not in METHODS:
        raise InputError(f"unknown method '{method}'; {suggest(method, METHODS)}")
    if len(tables) < 2:
        raise InputError("combining needs at least two tables")
    if method == "fill-up" and (weights is not None or skip_missing):
        raise InputError("--weights and --skip-missing belong to the linear method")
    if method == "linear" and provenance:
        raise InputError("--provenance belongs to the fill-up method")
    require_one_stdin(*tables)
    merger = TableMerger(
        _shares(weights, len(tables)), method == "fill-up", provenance, skip_missing
    )
    entries = 0
    with ExitStack() as stack:
        inputs = [stack.enter_context(open_sorted(table, probabilities=True)) for table in tables]
        for table, (_, score_count) in zip(tables, inputs, strict=True):
            if score_count != inputs[0].score_count:
                raise InputError(
                    f"has {score_count} scores but {display_name(tables[0])} has "
                    f"{inputs[0].score_count}; combine tables of one kind",
                    table,
                )
        file = stack.enter_context(open_output(output))
        while (hungry := merger.hungry()) is not None:
            block = next(inputs[hungry].blocks, None)
            lines = merger.feed(hungry, b"" if block is None else block.data)
            file.write(lines)
            entries += lines.count(b"\n")
    if merger.repeats():
        log.warning("lines left out that repeat a pair of their table: %d", merger.repeats())
    return entries
