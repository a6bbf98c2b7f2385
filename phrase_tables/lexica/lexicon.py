"""A lexicon is a UTF-8 TSV with a header: `source` and `target` first, then named scores."""

import difflib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from moses_base.errors import InputError, PathArg, display_name
from moses_base.progress import log
from moses_base.reader import read_lines, squeeze
from moses_base.writer import write_lines
from phrase_tables.lexica.ppdb import is_ppdb_line, read_ppdb
from phrase_tables.lexica.thesaurus import synonym_pairs

Column = NDArray[np.float64]

_PROBABILITIES = ("probability", "reverse_probability")
_HEADER_SEARCH_LINES = 20
_MISSPELT_FROM = 0.85  # A name this similar to a known one is taken for a slip.
_RESERVED = re.compile(r"\S*\|\S*|(?<!\S)(?:<s>|</s>|<unk>|\[\S*\])(?!\S)")
# A spreadsheet takes a cell that starts so for a formula or a quoted cell, unless a space leads.
_SPREADSHEET_MARKS = ("=", "+", "-", "@", '"')


@dataclass(frozen=True)
class Lexicon:
    """Entries stand in parallel lists. No pair repeats, and `columns` has both probabilities."""

    sources: list[str]
    targets: list[str]
    columns: dict[str, Column]

    def __len__(self) -> int:
        return len(self.sources)

    @property
    def probability(self) -> Column:
        """This is p(target | source), in (0, 1]."""
        return self.columns["probability"]

    @property
    def reverse_probability(self) -> Column:
        """This is p(source | target), in (0, 1]."""
        return self.columns["reverse_probability"]

    def take(self, rows: NDArray[np.intp]) -> "Lexicon":
        """Return the entries with these indices."""
        indices = rows.tolist()
        return Lexicon(
            [self.sources[row] for row in indices],
            [self.targets[row] for row in indices],
            {name: column[rows] for name, column in self.columns.items()},
        )

    def ranked(self) -> "Lexicon":
        """Return the entries by source, with each source's most probable target first."""
        keys = list(zip(self.sources, (-self.probability).tolist(), self.targets, strict=True))
        return self.take(np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.intp))

    def best(self, count: int) -> "Lexicon":
        """Return the most probable entries of each source, ranked."""
        ranked = self.ranked()
        sources = ranked.sources
        rows = [
            row
            for row, source in enumerate(sources)
            if row < count or sources[row - count] != source
        ]
        return ranked.take(np.array(rows, dtype=np.intp))

    def entries_of(self, phrase: str) -> "Lexicon":
        """Return one source's entries, ranked. If it has none, its lower case is tried."""
        typed = unicodedata.normalize("NFC", squeeze(phrase))
        for wanted in (phrase, typed, typed.lower()):
            if rows := [row for row, source in enumerate(self.sources) if source == wanted]:
                return self.take(np.array(rows)).ranked()
        nearest = difflib.get_close_matches(typed, dict.fromkeys(self.sources), n=1)
        hint = f"; did you mean '{nearest[0]}'?" if nearest else ""
        raise InputError(f"has no entry for '{typed}'{hint}")

    def records(self) -> list[dict[str, str | float]]:
        """Return each entry's target and the scores that it has, for JSON."""
        return [
            {"target": target}
            | {name: float(c[row]) for name, c in self.columns.items() if math.isfinite(c[row])}
            for row, target in enumerate(self.targets)
        ]


def lexicon_lines(lexicon: Lexicon) -> Iterator[str]:
    """Yield the header and the entries, in their order."""
    yield "\t".join(["source", "target", *lexicon.columns])
    scores = (column.tolist() for column in lexicon.columns.values())
    row = "%s\t%s" + "\t%.6g" * len(lexicon.columns)
    for source, target, *values in zip(lexicon.sources, lexicon.targets, *scores, strict=True):
        yield row % (as_text(source), as_text(target), *values)


def write_lexicon(path: PathArg, lexicon: Lexicon) -> None:
    """Write the entries, ranked."""
    write_lines(path, lexicon_lines(lexicon.ranked()))


def as_text(phrase: str) -> str:
    """Return a phrase as a cell that a spreadsheet shows as text."""
    return f" {phrase}" if phrase.startswith(_SPREADSHEET_MARKS) else phrase


def _cells(line: str, separator: str) -> list[str]:
    """Split a row. Unlike in the csv module, a quote that does not close its cell is text."""
    if '"' not in line:
        return line.split(separator)
    inside = r'[^"\t]' if separator == "\t" else '[^"]'
    cell = rf'(?:"((?:{inside}|"")*+)"|([^{separator}]*)){separator}'
    return [
        plain or quoted.replace('""', '"') for quoted, plain in re.findall(cell, line + separator)
    ]


def _find_header(lines: Iterator[tuple[int, str]], path: PathArg) -> tuple[str, list[str]]:
    """Return the separator and the column names. Title rows above them are passed over."""
    for number, line in islice(lines, _HEADER_SEARCH_LINES):
        for separator in "\t;,":
            names = [re.sub("[ -]", "_", squeeze(cell).lower()) for cell in _cells(line, separator)]
            if "source" in names and "target" in names:
                for name, count in Counter(filter(None, names)).items():
                    if count > 1:
                        raise InputError(f"two columns are named {name}; rename one", path, number)
                return separator, names
    raise InputError(
        "has no header; start it with the column names `source` and `target`, separated by a tab",
        path,
    )


def _number(cell: str) -> float | None:
    """Return NaN for an empty cell, and None for one that is not a number."""
    try:
        return float(cell)
    except ValueError:
        text = squeeze(cell).replace(",", ".")
    try:
        return float(text.removesuffix("%") or "nan") / (100 if text.endswith("%") else 1)
    except ValueError:
        return None


def _read_rows(
    lines: Iterator[tuple[int, str]], path: PathArg
) -> tuple[list[str], list[int], list[list[str]]]:
    """Return the column names, and the line number and cells of each entry."""
    separator, names = _find_header(lines, path)
    sides = names.index("source"), names.index("target")
    rows: dict[tuple[str, str], tuple[int, list[str]]] = {}
    repeats = []
    for number, line in lines:
        cells = _cells(line, separator)
        if len(cells) > len(names) and squeeze("".join(cells[len(names) :])):
            raise InputError(
                f"the row has {len(cells)} cells and the header {len(names)}; "
                f"quote any cell that holds {separator!r}",
                path,
                number,
            )
        cells += [""] * (len(names) - len(cells))
        pair = cells[sides[0]], cells[sides[1]] = squeeze(cells[sides[0]]), squeeze(cells[sides[1]])
        if not all(pair):
            if not squeeze("".join(cells)):
                continue
            raise InputError(
                f"the row needs a source and a target, separated by {separator!r}", path, number
            )
        if any(mark in line for mark in "|<[") and (found := _RESERVED.search(" ".join(pair))):
            raise InputError(
                f"the token '{found[0]}' is reserved by Moses; escape it with `moses-ext prepare`",
                path,
                number,
            )
        if rows.setdefault(pair, (number, cells))[0] != number:
            repeats.append(number)
    if repeats:
        log.warning(
            "%s: rows left out that repeat a pair: %d, the first in line %d",
            display_name(path),
            len(repeats),
            repeats[0],
        )
    return names, [number for number, _ in rows.values()], [cells for _, cells in rows.values()]


def _probabilities(
    name: str, cells: list[str], given: list[str], numbers: list[int], path: PathArg
) -> Column:
    """Read a probability column. An empty cell gets an equal share of its `given` phrase."""
    values = [_number(cell) for cell in cells]
    for value, cell, number in zip(values, cells, numbers, strict=True):
        if value is None or not (0 < value <= 1 or not squeeze(cell)):
            raise InputError(
                f"the {name} '{cell}' is not a number above 0 and at most 1; "
                "correct it or remove the row",
                path,
                number,
            )
    column = np.array(values, dtype=np.float64)
    missing = np.isnan(column)
    if missing.any() and not missing.all():
        message = "%s: rows given an equal share for their empty %s: %d, the first in line %d"
        log.warning(message, display_name(path), name, missing.sum(), numbers[missing.argmax()])
    if missing.any():
        entries = Counter(given)
        column[missing] = [1 / entries[given[row]] for row in np.flatnonzero(missing)]
    return column


def _check_names(scores: list[str], names: list[str], path: PathArg) -> None:
    """Point out a column of numbers that may be meant as a probability which the file lacks."""
    lacking = [name for name in _PROBABILITIES if name not in names]
    for name in scores:
        if meant := difflib.get_close_matches(name, lacking, n=1, cutoff=_MISSPELT_FROM):
            message = "%s: the column '%s' is not used; did you mean '%s'?"
            log.warning(message, display_name(path), name, meant[0])
            return
    if scores and "probability" in lacking:
        log.warning(
            "%s: no column is named probability, so each source's entries share equally; "
            "rename %s if it holds the probabilities",
            display_name(path),
            " or ".join(f"'{name}'" for name in scores),
        )


def _read_spreadsheet(lines: Iterator[tuple[int, str]], path: PathArg) -> Lexicon:
    """Read our own format, also as a spreadsheet saves it. Columns of text are passed over."""
    names, numbers, rows = _read_rows(lines, path)
    cells = {name: [row[index] for row in rows] for index, name in enumerate(names) if name}
    sources, targets = cells.pop("source"), cells.pop("target")
    columns = {
        name: _probabilities(name, cells.pop(name, [""] * len(rows)), given, numbers, path)
        for name, given in zip(_PROBABILITIES, (sources, targets), strict=True)
    }
    for name, texts in cells.items():
        values = [_number(text) for text in texts]
        if None not in values and not all(math.isnan(value or 0) for value in values):
            columns[name] = np.array(values, dtype=np.float64)
    _check_names([name for name in columns if name not in (*_PROBABILITIES, "doubt")], names, path)
    return Lexicon(sources, targets, columns)


def lexicon_of(pairs: Mapping[tuple[str, str], tuple[float, float]]) -> Lexicon:
    """Return the lexicon of pairs, each with its p(target|source) and p(source|target)."""
    values = np.array(list(pairs.values()), dtype=np.float64).reshape(-1, 2)
    columns = dict(zip(_PROBABILITIES, values.T, strict=True))
    return Lexicon([source for source, _ in pairs], [target for _, target in pairs], columns)


def joined(lexica: Sequence[Lexicon]) -> Lexicon:
    """Return the entries of all the lexica. A repeated pair gets its best probabilities."""
    if len(lexica) == 1:
        return lexica[0]
    pairs: dict[tuple[str, str], tuple[float, float]] = {}
    for each in lexica:
        scores = zip(each.probability.tolist(), each.reverse_probability.tolist(), strict=True)
        for source, target, both in zip(each.sources, each.targets, scores, strict=True):
            pairs[source, target] = max(both, pairs.get((source, target), both))
    return lexicon_of(pairs)


def _with_equal_shares(pairs: list[tuple[str, str]]) -> Lexicon:
    entries = Counter(source for source, _ in pairs)
    return lexicon_of({(a, b): (1 / entries[a], 1 / entries[b]) for a, b in pairs})


def read_lexicon(path: PathArg) -> Lexicon:
    """Read a lexicon in our own format, in PPDB's, or as OpenThesaurus publishes it."""
    lines: Iterator[tuple[int, str]] = enumerate(read_lines(path), 1)
    head = list(islice(lines, _HEADER_SEARCH_LINES))
    lines = chain(head, lines)
    first = next((line for _, line in head if line.strip()), "")
    if is_ppdb_line(first):
        lexicon = lexicon_of(read_ppdb(lines, path))
    elif first.startswith("#") and "openthesaurus" in first.lower():
        lexicon = _with_equal_shares(synonym_pairs((line for _, line in lines), path))
    else:
        lexicon = _read_spreadsheet(lines, path)
    if not lexicon:
        raise InputError("the lexicon has no entries; check the file", path)
    phrases = chain(lexicon.sources, lexicon.targets)
    if not all(unicodedata.is_normalized("NFC", phrase) for phrase in phrases):
        log.warning(
            "%s: accents are separate characters (NFD), so these words will not match composed "
            "ones; save it as NFC",
            display_name(path),
        )
    return lexicon
