"""N-best lists in Moses's format: `id ||| text ||| Name0= 1 2 Other0= 3 ||| score ||| more`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from moses_base.errors import InputError, PathArg, blame
from moses_base.reader import read_lines

# The number of values of each feature, in the order that feature vectors hold them.
Layout = Mapping[str, int]


class Hypothesis(NamedTuple):
    """One entry of an n-best list."""

    text: str
    features: tuple[float, ...]
    score: float
    extra: str = ""  # The fields after the score, such as word links.


class Entry(NamedTuple):
    """A hypothesis as it stands in a file."""

    line: int
    text: str
    features: str
    score: float
    extra: str


def named_values(vector: Sequence[float], layout: Layout) -> dict[str, list[float]]:
    """A vector of feature values or weights, by feature."""
    values = iter(vector)
    return {name: [next(values) for _ in range(size)] for name, size in layout.items()}


def format_n_best(sentence: int, hypotheses: list[Hypothesis], layout: Layout) -> str:
    """The lines of one sentence, spaced as Moses spaces them."""
    features = " ".join(f"{name.replace('%', '%%')}={' %g' * n}" for name, n in layout.items())
    return "".join(
        f"{sentence} ||| {text}{' ' if text else ''} ||| {features % values} ||| {score:g}{extra}\n"
        for text, values, score, extra in hypotheses
    )


def _number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise InputError(f"'{text[:40]}' is not a number")


def _features(field: str, layout: Layout) -> tuple[float, ...]:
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
    return tuple(value for name in layout for value in found[name])


def read_entries(path: PathArg, sentences: int) -> Iterator[list[Entry]]:
    """One list for each sentence, empty if it has no entry."""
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
    """The same with the features read. Those not in `layout` are left out."""

    def hypothesis(entry: Entry) -> Hypothesis:
        with blame(path, entry.line):
            return Hypothesis(
                entry.text, _features(entry.features, layout), entry.score, entry.extra
            )

    return (list(map(hypothesis, entries)) for entries in read_entries(path, sentences))
