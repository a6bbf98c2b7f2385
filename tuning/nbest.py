"""N-best lists have Moses's format: `id ||| text ||| Name0= 1 2 Other0= 3 ||| score ||| more`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from moses_base.errors import InputError, PathArg, blame
from moses_base.reader import read_lines

# The number of values of each feature, in the order that feature vectors hold them.
Layout = Mapping[str, int]
# The values of sparse features, under Moses's full names such as `WT_house~Haus`.
SparseValues = tuple[tuple[str, float], ...]


class Hypothesis(NamedTuple):
    """A hypothesis is one entry of an n-best list."""

    text: str
    features: tuple[float, ...]
    score: float
    extra: str = ""  # The fields after the score, such as word links.
    sparse: SparseValues = ()


class Entry(NamedTuple):
    """An entry is a hypothesis as it stands in a file, with its features still as text."""

    line: int
    text: str
    features: str
    score: float
    extra: str


def named_values(vector: Sequence[float], layout: Layout) -> dict[str, list[float]]:
    """Split a vector of feature values or weights by feature."""
    values = iter(vector)
    return {name: [next(values) for _ in range(size)] for name, size in layout.items()}


def format_n_best(sentence: int, hypotheses: list[Hypothesis], layout: Layout) -> str:
    """Return the lines of one sentence, spaced as Moses spaces them."""
    template = " ".join(f"{name.replace('%', '%%')}={' %g' * n}" for name, n in layout.items())
    lines = []
    for text, values, score, extra, sparse in hypotheses:
        words = f"{text} " if text else ""
        features = template % values + "".join(f" {name}= {value:g}" for name, value in sparse)
        lines.append(f"{sentence} ||| {words} ||| {features} ||| {score:g}{extra}\n")
    return "".join(lines)


def _number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise InputError(f"'{text[:40]}' is not a number")


def _features(field: str, layout: Layout) -> tuple[tuple[float, ...], SparseValues]:
    """Return the dense values in the order of the layout, and the sparse ones."""
    found: dict[str, list[float]] = {}
    values: list[float] = []
    for word in field.split():
        if word.endswith("="):
            values = found.setdefault(word[:-1], [])
        else:
            values.append(_number(word))
    for name, size in layout.items():
        if (count := len(found.get(name, ()))) != size:
            raise InputError(f"has {count} values of {name}, but the moses.ini has {size} weights")
    dense = tuple(value for name in layout for value in found.pop(name))
    # Moses joins the name of a sparse feature's owner and its own with an underscore.
    sparse = ((name, row[0]) for name, row in found.items() if "_" in name and len(row) == 1)
    return dense, tuple(sparse)


def read_entries(path: PathArg, sentences: int) -> Iterator[list[Entry]]:
    """Yield one list for each sentence, which is empty if the file has no entry for it."""
    current = 0
    entries: list[Entry] = []
    for number, line in enumerate(read_lines(path, "words"), 1):
        if not line:
            continue
        with blame(path, number):
            fields = f" {line} ".replace("||| |||", "|||  |||").split(" ||| ", 4)
            if len(fields) < 4 or not fields[0].strip().isdecimal():
                raise InputError("expected 'number ||| text ||| features ||| score'")
            sentence = int(fields[0].strip()[:20])
            if not current <= sentence < sentences:
                raise InputError(
                    f"sentence numbers must rise from 0, and the source has {sentences} lines"
                )
            extra = f" ||| {fields[4]}" if len(fields) > 4 else ""
            entry = Entry(number, fields[1], fields[2], _number(fields[3]), extra)
        while current < sentence:
            yield entries
            current, entries = current + 1, []
        entries.append(entry)
    for _ in range(current, sentences):
        yield entries
        entries = []


def read_n_best(path: PathArg, layout: Layout, sentences: int) -> Iterator[list[Hypothesis]]:
    """Yield each sentence's hypotheses. Dense features that `layout` lacks are left out."""

    def hypothesis(entry: Entry) -> Hypothesis:
        with blame(path, entry.line):
            dense, sparse = _features(entry.features, layout)
        return Hypothesis(entry.text, dense, entry.score, entry.extra, sparse)

    return (list(map(hypothesis, entries)) for entries in read_entries(path, sentences))
