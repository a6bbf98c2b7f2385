"""A mixture joins the base system's phrase table with the domain's tables into one.

In each direction, a pair's probability is a weighted mean over the tables that know the given
phrase. A table's share goes by its weight times a power of that phrase's count. At the power 0 this
is Sennrich's (2012) modified interpolation, and at 1 his instance weighting. As there, the weights
and the power minimise the cross-entropy of phrase pairs from held-out text.

After the base's own scores, each entry gets a penalty for rare pairs, and two scores for each of
the domain's tables: one if that table has the pair, and one that grows with its count there.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from moses_base.arithmetic import Doubles, exp, log, power
from moses_base.errors import InputError, PathArg
from moses_base.lbfgs import minimise
from moses_base.writer import open_output
from phrase_tables._native import ContentCheck
from phrase_tables.entries import (
    DIRECT,
    DIRECT_LEXICAL,
    INVERSE,
    INVERSE_LEXICAL,
    PAIR_COUNT,
    SOURCE_COUNT,
    STANDARD_SCORES,
    TARGET_COUNT,
    Entries,
    Floats,
    Hashes,
    Rows,
    distinct,
    find,
    read_entries,
)
from phrase_tables.table import open_sorted

_DISCOUNT = 0.6  # It is taken off each pair's count, as in absolute discounting.
_SMALLEST_SCORE = 1e-30
_UNEXPLAINED = 1e-6  # In fitting, no held-out pair is less likely than this.
_MAX_LOG_WEIGHT = 6.0
_DEFAULT_POWER = 0.5
_RARITY_WEIGHT = 1.0  # Relative to the sum of the standard scores' weights.
_SCORES_PER_TABLE = 2
_MOST_HELD_BYTES = 400_000_000
_LEAST_INVERTED = 0.002  # An inverted table leaves out less likely translations.


class Table(NamedTuple):
    """A text table whose lines have this many scores, starting with the four standard ones."""

    path: PathArg
    score_count: int = STANDARD_SCORES

    @classmethod
    def checked(cls, path: PathArg) -> "Table":
        """Read a user's table through, and refuse one of another kind."""
        with open_sorted(path, probabilities=True) as table:
            if table.is_reordering or table.score_count < STANDARD_SCORES:
                raise InputError("is no phrase table with the four scores of `train`", path)
            return cls(path, table.score_count)


class MixtureWeights(NamedTuple):
    """In one direction, these numbers decide how much each table counts. The base is first."""

    weights: Sequence[float]
    power: float = _DEFAULT_POWER

    def shares(self, phrase_counts: Floats) -> Floats:
        """Return each table's share of each row, given how often it has the row's given phrase."""
        strengths = np.where(phrase_counts > 0, power(np.maximum(phrase_counts, 1), self.power), 0)
        strengths *= np.asarray(self.weights, np.float32)
        totals = strengths.sum(axis=1, keepdims=True)
        shares: Floats = strengths / np.maximum(totals, _SMALLEST_SCORE)
        return shares


class Mixing(NamedTuple):
    """A mixing has the settings of both directions."""

    direct: MixtureWeights
    inverse: MixtureWeights


class _Index:
    """An index has one column of values for each table, and one row for each known hash."""

    def __init__(self, hashes: Sequence[Hashes], shape: tuple[int, ...]) -> None:
        self.keys = distinct(np.concatenate([np.empty(0, np.uint64), *hashes]))
        self.values = np.zeros((len(self.keys), *shape), np.float32)

    def put(self, table: int, hashes: Hashes, values: Floats) -> None:
        found, places = find(self.keys, hashes)
        self.values[places, table] = values[found]

    def get(self, hashes: Hashes) -> Floats:
        values = np.zeros((len(hashes), *self.values.shape[1:]), np.float32)
        found, places = find(self.keys, hashes)
        values[found] = self.values[places]
        return values


@dataclass(frozen=True)
class _Evidence:
    """This is what each table says of some pairs. The arrays' first axes are pair and table."""

    pairs: Floats  # The four standard scores, and then the count; all 0 where the pair is absent.
    sources: Floats  # The count of the source phrase.
    targets: Floats


def _own_evidence(entries: Entries) -> tuple[Floats, Floats, Floats]:
    """Return one table's column of each array of `_Evidence`."""
    counts = entries.counts
    pair_counts = counts[:, PAIR_COUNT]
    pairs = np.column_stack([entries.scores[:, :STANDARD_SCORES], np.maximum(pair_counts, 1)])
    kept = np.where(pair_counts >= 1, 1 - _DISCOUNT / pairs[:, -1], 1)
    pairs[:, INVERSE] *= kept
    pairs[:, DIRECT] *= kept
    return pairs, np.maximum(counts[:, SOURCE_COUNT], 1), np.maximum(counts[:, TARGET_COUNT], 1)


class Mixture:
    """The domain's tables are held in memory. A large base table is streamed, twice."""

    def __init__(
        self,
        base: Table | None,
        tables: Sequence[PathArg],
        held_out: PathArg | None,
        threads: int,
        check: ContentCheck | None = None,
        provenance: bool = True,
        targets: Hashes | None = None,
    ) -> None:
        """`held_out` is a table of the pairs that `fit` explains. Entries must pass the `check`.

        Without `provenance`, entries get no scores beyond the base's. With the sorted `targets`,
        only the entries for those phrases are mixed.
        """
        self._wanted = None if targets is None else lambda block: find(targets, block.target)[0]
        self._provenance = provenance
        self._base, self._threads, self._check = base, threads, check
        self._tables = [list(self._read(Table(path))) for path in tables]
        self._held_out = list(read_entries(held_out)) if held_out else []
        blocks = [block for table in (*self._tables, self._held_out) for block in table]
        columns = 1 + len(tables)
        self._pairs = _Index([block.pair for block in blocks], (columns, STANDARD_SCORES + 1))
        self._sources = _Index([block.source for block in blocks], (columns,))
        self._targets = _Index([block.target for block in blocks], (columns,))
        self._other_scores = np.empty(0, np.float32)  # Typical values of the base's later scores.
        for number, table in enumerate(self._tables, 1):
            for block in table:
                self._note(number, block)
        self._held_base: list[Entries] = []
        held: list[Entries] = []
        held_bytes = 0
        for number, block in enumerate(self._base_blocks()):
            self._note(0, block)
            held_bytes += len(block.text)
            held = [*held, block] if held_bytes <= _MOST_HELD_BYTES else []
            if number == 0:
                self._other_scores = np.median(block.scores[:, STANDARD_SCORES:], axis=0)
        self._held_base = held

    def _read(self, table: Table) -> Iterator[Entries]:
        return filter(len, read_entries(*table, self._threads, self._check, self._wanted))

    def _base_blocks(self) -> Iterable[Entries]:
        return self._held_base or (self._read(self._base) if self._base else ())

    def _note(self, table: int, block: Entries) -> None:
        pairs, sources, targets = _own_evidence(block)
        self._pairs.put(table, block.pair, pairs)
        self._sources.put(table, block.source, sources)
        self._targets.put(table, block.target, targets)

    def _evidence(self, block: Entries, rows: Rows) -> _Evidence:
        return _Evidence(
            self._pairs.get(block.pair[rows]),
            self._sources.get(block.source[rows]),
            self._targets.get(block.target[rows]),
        )

    def usual_weights(self, standard: Sequence[float]) -> list[float]:
        """Return weights for all scores, given those of the base's. Tuning starts from these."""
        rarity = _RARITY_WEIGHT * sum(standard[:STANDARD_SCORES])
        others = [*standard[STANDARD_SCORES:], *[0.0] * len(self._other_scores)]
        provenance = [0.0] * (_SCORES_PER_TABLE * len(self._tables))
        return [
            *standard[:STANDARD_SCORES],
            *others[: len(self._other_scores)],
            rarity,
            *provenance,
        ]

    def _known_held_out(self) -> tuple[_Evidence, Floats] | None:
        """Return the evidence and the counts of the held-out pairs that any table has."""
        if not (self._held_out and self._tables):
            return None
        parts = [self._evidence(block, np.arange(len(block))) for block in self._held_out]
        pairs = np.concatenate([part.pairs for part in parts])
        counts = np.concatenate([block.counts[:, PAIR_COUNT] for block in self._held_out]).clip(1)
        known = pairs[..., -1].any(axis=1)
        sources = np.concatenate([part.sources for part in parts])[known]
        targets = np.concatenate([part.targets for part in parts])[known]
        return (_Evidence(pairs[known], sources, targets), counts[known]) if known.any() else None

    def fit(self, start: Mixing) -> Mixing:
        """Return the mixing under which the held-out pairs are most likely."""
        if (known := self._known_held_out()) is None:
            return start
        evidence, counts = known
        return Mixing(
            _fitted_weights(start.direct, evidence.pairs[..., DIRECT], evidence.sources, counts),
            _fitted_weights(start.inverse, evidence.pairs[..., INVERSE], evidence.targets, counts),
        )

    def explained(self, mixing: Mixing) -> list[float] | None:
        """Return each table's share in the held-out pairs' probability, if there are any."""
        if (known := self._known_held_out()) is None:
            return None
        evidence, counts = known
        parts = mixing.direct.shares(evidence.sources) * evidence.pairs[..., DIRECT]
        parts /= np.maximum(parts.sum(axis=1, keepdims=True), _SMALLEST_SCORE)
        return [float(share) for share in np.average(parts, axis=0, weights=counts)]

    def _base_lines(self, mixing: Mixing, least: float, invert: bool) -> Iterator[bytes]:
        for block in self._base_blocks():
            rows = np.arange(len(block))
            evidence = self._evidence(block, rows)
            arrays = evidence.pairs, evidence.sources, evidence.targets
            for array, own in zip(arrays, _own_evidence(block), strict=True):
                array[:, 0] = own
            others = block.scores[:, STANDARD_SCORES:]
            scores = _scores(evidence, others, mixing, self._provenance)
            yield _lines(block, rows, scores, least, invert)

    def _new_lines(self, mixing: Mixing, least: float, invert: bool) -> Iterator[bytes]:
        """Yield the pairs that the base lacks, each with the links of its first table."""
        for number, table in enumerate(self._tables, 1):
            for block in table:
                rows = np.flatnonzero(~self._pairs.get(block.pair)[:, :number, -1].any(axis=1))
                others = np.tile(self._other_scores, (len(rows), 1))
                scores = _scores(self._evidence(block, rows), others, mixing, self._provenance)
                yield _lines(block, rows, scores, least, invert)

    def write(self, mixing: Mixing, output: PathArg, least: float = 0) -> int:
        """Write the mixed table and return its size. It is sorted if the base's table is.

        A translation that has less than the `least` probability is left out.
        """
        new = _sorted_lines(self._new_lines(mixing, least, invert=False))
        done, entries = 0, len(new)
        with open_output(output) as file:
            for text in filter(None, self._base_lines(mixing, least, invert=False)):
                lines = text.splitlines(keepends=True)
                end = bisect_right(new, lines[-1], done)
                file.write(b"".join(sorted(lines + new[done:end])))
                done, entries = end, entries + len(lines)
            file.writelines(new[done:])
        return entries

    def write_inverted(self, mixing: Mixing, output: PathArg) -> None:
        """Write a table that translates backwards."""
        base = self._base_lines(mixing, _LEAST_INVERTED, invert=True)
        new = self._new_lines(mixing, _LEAST_INVERTED, invert=True)
        with open_output(output) as file:
            file.writelines(_sorted_lines(chain(base, new)))


def _sorted_lines(texts: Iterator[bytes]) -> list[bytes]:
    return sorted(line for text in texts for line in text.splitlines(keepends=True))


def _lines(block: Entries, rows: Rows, scores: Floats, least: float, invert: bool) -> bytes:
    if invert:
        scores[:, :STANDARD_SCORES] = scores[:, [DIRECT, DIRECT_LEXICAL, INVERSE, INVERSE_LEXICAL]]
    likely = scores[:, DIRECT] >= least
    return block.rewritten(rows[likely], scores[likely], invert)


def _scores(evidence: _Evidence, others: Floats, mixing: Mixing, provenance: bool) -> Floats:
    """Return the scores of the mixed table. `others` are the base's scores after the fourth."""
    pairs, counts = evidence.pairs, evidence.pairs[..., -1]
    inverse = mixing.inverse.shares(evidence.targets)
    direct = mixing.direct.shares(evidence.sources)
    by_score = {INVERSE: inverse, INVERSE_LEXICAL: inverse, DIRECT: direct, DIRECT_LEXICAL: direct}
    standard = [(shares * pairs[..., score]).sum(axis=1) for score, shares in by_score.items()]
    added = _provenance_scores(counts) if provenance else []
    mixed: Floats = np.column_stack([*standard, others, *added])
    return np.maximum(mixed, _SMALLEST_SCORE).astype(np.float32)


def _provenance_scores(counts: Floats) -> list[Floats]:
    """Return the columns for rarity, and for absence from and support in each domain table."""
    # Moses takes the log of each score, so a value x is written as exp(x).
    columns = [exp(-1 / counts.sum(axis=1))]
    for in_table in counts[:, 1:].T:
        columns.append(np.where(in_table > 0, 1, exp(np.float32(-1))))
        columns.append(exp(-1 / np.maximum(in_table, 1)))
    return columns


def _fitted_weights(
    start: MixtureWeights, probabilities: Floats, phrase_counts: Floats, counts: Floats
) -> MixtureWeights:
    """Return the weights and the power that minimise the cross-entropy of the held-out pairs."""
    has_phrase = phrase_counts > 0
    log_counts = log(np.maximum(phrase_counts, 1, dtype=np.float64))
    row_weights = (counts / counts.sum(dtype=np.float64))[:, None]

    def loss(point: Doubles) -> tuple[float, Doubles]:
        strengths = has_phrase * exp(point[:-1] + point[-1] * log_counts)
        shares = strengths / strengths.sum(axis=1, keepdims=True)
        mixed = (shares * probabilities).sum(axis=1, keepdims=True)
        slopes = row_weights * shares * (mixed - probabilities) / (mixed + _UNEXPLAINED)
        value = -(row_weights * log(mixed + _UNEXPLAINED)).sum()
        return value, np.append(slopes.sum(axis=0), (slopes * log_counts).sum())

    limits = np.full(len(start.weights), _MAX_LOG_WEIGHT)
    first = np.append(log(start.weights), start.power)
    end = minimise(loss, first, low=np.append(-limits, 0), high=np.append(limits, 1))
    weights = exp(end[:-1])
    return MixtureWeights(
        (weights / weights.sum()).round(4).clip(1e-4).tolist(), round(float(end[-1]), 3)
    )
