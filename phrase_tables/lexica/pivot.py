"""A pivot lexicon pairs the phrases that share a translation (Bannard and Callison-Burch 2005)."""

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from moses_base.errors import InputError, PathArg, blame
from moses_base.rates import Rate
from moses_base.reader import Block
from moses_base.settings import public_function
from moses_base.threads import ordered_map, thread_count
from phrase_tables._native import frequent_pairs
from phrase_tables.lexica.builders import LexiconBuilder, LexiconInputs
from phrase_tables.lexica.filters import is_alphabetic, keep_different, keep_domain
from phrase_tables.lexica.lexicon import Lexicon, write_lexicon
from phrase_tables.lexica.settings import PivotFilters, PivotSettings, SmoothedFilters
from phrase_tables.table import UnusableTable, table_blocks

__all__ = ["UnusableTable", "pivot_lexicon"]

_PHRASES_PER_TASK = 2000
_LONGEST_RARE_PIVOT = 2  # In words.
_UNSEEN_COUNT = (
    0.5  # This is added to each total, so that a phrase seen once is not sure of anything.
)


def build_pivot_lexicon(settings: PivotSettings) -> int:
    """Write the lexicon of the tables' `side`, and return its number of entries.

    The other side of each table is a pivot language. The defaults are those of Koch 2015, sections
    3.1.1 and 4.3. Both conditional probabilities must reach `min_probability`, and the two
    distances keep the pairs that differ.
    """
    threads = thread_count(settings.threads)
    model = _read_model(settings, threads)
    if settings.max_cluster is not None:
        model = _without_large_clusters(model, settings.max_cluster)
    lexicon = _marginalise(model, settings.min_probability, threads)
    lexicon = keep_different(lexicon, settings.min_levenshtein, settings.min_coverage)
    lexicon = keep_domain(lexicon, settings)
    write_lexicon(settings.output, lexicon)
    return len(lexicon)


pivot_lexicon = public_function("pivot_lexicon", PivotSettings, build_pivot_lexicon)


def _build(inputs: LexiconInputs, output: PathArg) -> int:
    return pivot_lexicon(
        inputs.tables,
        output,
        in_domain=inputs.in_domain,
        pool=inputs.pool,
        threads=inputs.threads,
        **vars(inputs.settings),
    )


BUILDER = LexiconBuilder(
    _build,
    PivotFilters,
    uses_seed=False,
    needs_tables=True,
    cost=Rate(cpu_seconds=0.07, memory_mb=0.5, disk_mb=0.01, parallel=True),
)
SMOOTHED_BUILDER = replace(BUILDER, settings=SmoothedFilters)


def _frequent(table: PathArg, min_count: float, block: Block) -> bytes:
    with blame(table):
        return frequent_pairs(block.data, block.first_line, min_count)


def _read_pairs(table: PathArg, min_count: float, threads: int) -> Iterator[list[str]]:
    for rows in ordered_map(partial(_frequent, table, min_count), table_blocks(table), threads):
        for row in rows.decode().split("\n")[:-1]:
            yield row.split("\t")


class _Model(NamedTuple):
    """The matrices have a row for each phrase and a column for each pivot."""

    phrases: list[str]
    counts: sparse.csr_array
    to_pivot: sparse.csr_array  # p(pivot | phrase), shared out between the phrase's tables.
    from_pivot: sparse.csr_array  # p(phrase | pivot).


def _read_model(settings: PivotSettings, threads: int) -> _Model:
    """Read the frequent pairs. Tables share no pivots, even where their words look alike."""
    side, min_count = settings.side, settings.min_count
    least_read = min(min_count, 1) if settings.discount else min_count
    phrases: dict[str, int] = {}
    pivots: dict[tuple[int, str], int] = {}
    rows: list[int] = []
    columns: list[int] = []
    values = array("d")
    tables_with: Counter[int] = Counter()
    for index, table in enumerate(settings.tables):
        frequent, before = 0, len(rows)
        for source, target, *numbers in _read_pairs(table, least_read, threads):
            phrase, pivot = (target, source) if side == "target" else (source, target)
            is_word = " " not in phrase and pivot.count(" ") < _LONGEST_RARE_PIVOT
            if float(numbers[0]) < min_count and not is_word:
                continue
            frequent += 1
            if settings.alphabetic and not (is_alphabetic(source) and is_alphabetic(target)):
                continue
            rows.append(phrases.setdefault(phrase, len(phrases)))
            columns.append(pivots.setdefault((index, pivot), len(pivots)))
            values.extend(map(float, numbers))
        if frequent == 0:
            raise InputError(f"no pair passes --min-count {min_count:g}; lower it", table)
        if len(rows) == before:
            raise InputError("no frequent pair is alphabetic; try --any-characters", table)
        tables_with.update(set(rows[before:]))
    counts, inverse, direct = np.array(values).reshape(-1, 3).T
    to_pivot, from_pivot = (inverse, direct) if side == "target" else (direct, inverse)
    to_pivot = to_pivot / [tables_with[row] for row in rows]
    if settings.discount:  # Each table then has as much say about a phrase as it has seen of it.
        counts = np.maximum(counts - settings.discount, 0)
        to_pivot = counts / (np.bincount(rows, counts)[rows] + _UNSEEN_COUNT)
        from_pivot = counts / (np.bincount(columns, counts)[columns] + _UNSEEN_COUNT)
        # A pivot such as `the` would pair thousands of misaligned words, at great cost.
        is_negligible = from_pivot < settings.min_probability / 4
        counts[is_negligible] = to_pivot[is_negligible] = from_pivot[is_negligible] = 0
    matrices = [
        sparse.csr_array((data, (rows, columns))) for data in (counts, to_pivot, from_pivot)
    ]
    for matrix in matrices:
        matrix.eliminate_zeros()
    return _Model(list(phrases), *matrices)


def _without_large_clusters(model: _Model, most_phrases: int) -> _Model:
    """Drop the pivots that translate very many phrases (Chevelu et al. 2009).

    Such a pivot is mostly a frequent word that was misaligned, and it would join all its phrases.
    """
    cluster_sizes = np.bincount(model.counts.indices, minlength=model.counts.shape[1])
    kept = np.flatnonzero(cluster_sizes <= most_phrases)
    if not (cluster_sizes[kept] > 1).any():
        raise InputError(f"no shared pivot passes --max-cluster {most_phrases}; raise it")
    return _Model(model.phrases, *(matrix[:, kept] for matrix in model[1:]))


def _marginalise(model: _Model, min_probability: float, threads: int) -> Lexicon:
    """Sum over the pivots v: p(v|a) p(b|v) gives p(b|a), and p(a, v) p(b|v) gives p(a, b)."""
    onwards, backwards = model.from_pivot.T.tocsr(), model.to_pivot.T.tocsr()
    total = model.counts.sum()

    def rows_from(begin: int) -> tuple[np.ndarray, ...]:
        rows = slice(begin, begin + _PHRASES_PER_TASK)
        forward = (model.to_pivot[rows] @ onwards).tocoo()
        kept = (forward.row + begin != forward.col) & (forward.data >= min_probability)
        one, other = forward.row[kept], forward.col[kept]
        reverse, joint = (
            product.sorted_indices()[one, other] if kept.any() else np.empty(0)
            for product in (model.from_pivot[rows] @ backwards, model.counts[rows] @ onwards)
        )
        kept_too = (reverse >= min_probability) & (reverse > 0)
        found = one + begin, other, forward.data[kept], reverse, joint / total
        return tuple(column[kept_too] for column in found)

    parts = ordered_map(rows_from, range(0, len(model.phrases), _PHRASES_PER_TASK), threads)
    one, other, *scores = map(np.concatenate, zip(*parts, strict=True))
    if len(one) == 0:
        raise InputError(
            f"no two phrases share a pivot and pass --min-probability {min_probability:g}; "
            "lower it or --min-count, or use a larger table"
        )
    # Scores that were rounded for printing can add up to a little over 1.
    columns = zip(
        ("probability", "reverse_probability", "joint"), np.minimum(scores, 1), strict=True
    )
    return Lexicon(
        [model.phrases[i] for i in one], [model.phrases[i] for i in other], dict(columns)
    )
