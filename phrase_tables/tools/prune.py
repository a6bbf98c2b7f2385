"""Pruning a phrase table by rank, score and count."""

from moses_base.errors import InputError, PathArg, blame
from moses_base.writer import open_output
from phrase_tables._native import TablePruner
from phrase_tables.table import open_sorted


def prune_table(
    table: PathArg,
    output: PathArg,
    *,
    top: int = 20,
    min_score: float = 0.0,
    min_count: float = 0.0,
    score: int | None = None,
) -> int:
    """Keep the `top` translations of each source phrase (0: all), and return the entries kept.

    `score` counts from 1 and names the score that ranks and that `min_score` applies to. The
    default is p(target|source): the third of four or more scores, or else the last.
    """
    if top < 0 or (score is not None and score < 1):
        raise InputError("`top` must be at least 0, and `score` at least 1")
    kept = 0
    with open_sorted(table) as (blocks, score_count), open_output(output) as file, blame(table):
        if score is not None and score > score_count:
            raise InputError(f"has {score_count} scores, so --score cannot be {score}")
        pruner = TablePruner((score or min(3, score_count)) - 1, top, min_score, min_count)
        for block in blocks:
            lines = pruner.add(block.data, block.first_line)
            file.write(lines)
            kept += lines.count(b"\n")
        lines = pruner.finish()
        file.write(lines)
        kept += lines.count(b"\n")
        if kept == 0:
            raise InputError("pruning left nothing; lower --min-score or --min-count")
    return kept
