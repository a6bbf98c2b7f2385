"""These functions read and write weights: the dense ones of a feature, and sparse ones by name."""

import math
from collections.abc import Iterable, Mapping

from moses_base.errors import InputError, PathArg, blame
from moses_base.reader import read_lines
from moses_base.writer import write_lines

MAX_WEIGHT = 1e12


def parse_weights(name: str, words: Iterable[str]) -> tuple[float, ...]:
    """Return the weights of one feature."""
    weights = []
    for word in words:
        try:
            weight = float(word)
        except ValueError:
            weight = math.nan
        if not abs(weight) <= MAX_WEIGHT:
            raise InputError(f"the weight '{word}' of {name} is not a number such as 0.25")
        weights.append(weight)
    return tuple(weights)


def weight_line(name: str, weights: Iterable[float]) -> str:
    """Return a line of the [weight] section."""
    return " ".join([f"{name}=", *(f"{weight:.9g}" for weight in weights)])


def parse_sparse_weight(line: str) -> tuple[str, float]:
    """Return the name and the value in a line such as `WT_a~b= 0.5`. The `=` may be missing."""
    label, *words = line.split(" ")
    name = label.removesuffix("=")
    if len(words) != 1:
        raise InputError(f"the sparse weight '{name}' needs one value, and has {len(words)}")
    return name, parse_weights(name, words)[0]


def read_weight_file(path: PathArg) -> dict[str, float]:
    """Return the sparse weights of a file that [weight-file] names, one on each line."""
    weights = {}
    for number, line in enumerate(read_lines(path), 1):
        # Only plain spaces and tabs separate the two, as a name may hold a no-break space.
        words = [word for word in line.replace("\t", " ").split(" ") if word]
        if words and not line.startswith("#"):
            with blame(path, number):
                if len(words) != 2:
                    raise InputError("expected a name and a weight, such as `WT_a~b 0.5`")
                weights[words[0]] = parse_weights(words[0], words[1:])[0]
    return weights


def write_weight_file(path: PathArg, weights: Mapping[str, float]) -> None:
    """Write sparse weights as Moses reads them."""
    write_lines(path, (f"{name} {weight:.9g}" for name, weight in weights.items()))
