"""A synonym lexicon from phrases that share a translation (Bannard and Callison-Burch 2005)."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy import sparse

from moses_base.errors import InputError, PathArg, blame, suggest
from moses_base.reader import Block
from moses_base.threads import ordered_map, thread_count
from phrase_tables._native import frequent_pairs
from phrase_tables.lexicon import Lexicon, write_lexicon
from phrase_tables.lexicon_filters import keep_different, keep_domain, require_both_texts
from phrase_tables.parallel import require_one_stdin
from phrase_tables.table import UnusableTable, table_blocks

__all__ = ["UnusableTable", "pivot_lexicon"]

SIDES = ("source", "target")

_PHRASES_PER_TASK = 2000


def pivot_lexicon(
    tables: Sequence[PathArg],
    output: PathArg,
    *,
    side: str = "target",
    in_domain: PathArg | None = None,
    pool: PathArg | None = None,
    min_count: float = 3,
    alphabetic: bool = True,
    min_probability: float = 0.001,
    min_levenshtein: float = 0.6,
    min_coverage: float = 0.34,
    skip_bad_encoding: bool = False,
    threads: int | None = None,
) -> int:
    """Write the lexicon of the tables' `side`, and return its number of entries.

    The other side of each table is a pivot language. The defaults are those of Koch 2015, sections
    3.1.1 and 4.3; the two distances keep the pairs that differ.
    """
    threads = thread_count(threads)
    if side not in SIDES:
        raise InputError(f"unknown side '{side}'; {suggest(side, SIDES)}")
    if not tables:
        raise InputError("a pivot lexicon needs at least one phrase table")
    require_both_texts(in_domain, pool)
    require_one_stdin(*tables, in_domain, pool)
    phrases, counts = _count_matrix(tables, side, min_count, alphabetic, threads)
    lexicon = _marginalise(phrases, counts, min_probability, threads)
    lexicon = keep_different(lexicon, min_levenshtein, min_coverage)
    if in_domain is not None and pool is not None:
        lexicon = keep_domain(
            lexicon, in_domain, pool, skip_bad_encoding=skip_bad_encoding, threads=threads
        )
    write_lexicon(output, lexicon)
    return len(lexicon)


def _is_alphabetic(phrase: str) -> bool:
    """Letters and spaces only. Accents that stand apart from their letter count as letters."""
    letters = phrase.replace(" ", "")
    return letters.isalpha() or all(unicodedata.category(c)[0] in "LM" for c in letters)


def _frequent(table: PathArg, min_count: float, block: Block) -> bytes:
    with blame(table):
        return frequent_pairs(block.data, block.first_line, min_count)


def _read_pairs(table: PathArg, min_count: float, threads: int) -> Iterator[list[str]]:
    for rows in ordered_map(partial(_frequent, table, min_count), table_blocks(table), threads):
        for row in rows.decode().split("\n")[:-1]:
            yield row.split("\t")


def _count_matrix(
    tables: Sequence[PathArg], side: str, min_count: float, alphabetic: bool, threads: int
) -> tuple[list[str], sparse.csr_array]:
    """The phrases, and how often each was seen with each pivot. Tables share no pivots."""
    phrases: dict[str, int] = {}
    pivots: dict[tuple[int, str], int] = {}
    rows, columns = [], []
    counts: list[float] = []
    for index, table in enumerate(tables):
        frequent, before = 0, len(counts)
        for source, target, count in _read_pairs(table, min_count, threads):
            frequent += 1
            if alphabetic and not (_is_alphabetic(source) and _is_alphabetic(target)):
                continue
            phrase, pivot = (target, source) if side == "target" else (source, target)
            rows.append(phrases.setdefault(phrase, len(phrases)))
            columns.append(pivots.setdefault((index, pivot), len(pivots)))
            counts.append(float(count))
        if frequent == 0:
            raise InputError(f"no pair passes --min-count {min_count:g}; lower it", table)
        if len(counts) == before:
            raise InputError("no frequent pair is alphabetic; try --any-characters", table)
    return list(phrases), sparse.csr_array((counts, (rows, columns)))


def _marginalise(
    phrases: list[str], counts: sparse.csr_array, min_probability: float, threads: int
) -> Lexicon:
    """p(a, b) is the sum over pivots v of p(v) p(a|v) p(b|v). Its margins are the p(a)."""
    totals = counts.sum(axis=1)
    given_pivot = counts.multiply(1 / counts.sum(axis=0)).T.tocsr()

    def rows_from(begin: int) -> tuple[np.ndarray, ...]:
        shared = (counts[begin : begin + _PHRASES_PER_TASK] @ given_pivot).tocoo()
        one, other = shared.row + begin, shared.col
        kept = (one != other) & (shared.data / totals[one] >= min_probability)
        return one[kept], other[kept], shared.data[kept]

    parts = ordered_map(rows_from, range(0, len(phrases), _PHRASES_PER_TASK), threads)
    one, other, shared = map(np.concatenate, zip(*parts, strict=True))
    if len(shared) == 0:
        raise InputError(
            f"no two phrases share a pivot and pass --min-probability {min_probability:g}; "
            "lower it or --min-count, or use a larger table"
        )
    columns = {
        "probability": shared / totals[one],
        "reverse_probability": shared / totals[other],
        "joint": shared / totals.sum(),
    }
    return Lexicon([phrases[i] for i in one], [phrases[i] for i in other], columns)
