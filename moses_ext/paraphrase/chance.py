"""Small fitted models turn the evidence for a change into its chance of being right.

Each is a logistic regression, to which rectified hidden units may add. weights.tsv has a row for
each model and kind of evidence: the regression's weight, and then that of each unit. The row
`output` says how much each unit adds. `benchmarks/paraphrase_fit.py` writes the file.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np

from moses_ext.languages.grammar import Floats

# The first sees a pair alone, the second sees it in its sentence, and the third also asks a judge.
# Rebuilt clauses have their own. The last tells how likely people are to write a change.
Model = Literal["pair", "sentence", "judged", "clause", "usual"]

WEIGHTS = Path(__file__).with_name("weights.tsv")
BIAS, OUTPUT = "bias", "output"


class _Rows(dict[str, int]):
    """Evidence that a model has no weights for gets the last row, which is one of zeros."""

    def __missing__(self, name: str) -> int:
        return -1


@cache
def weights_of(model: Model) -> tuple[_Rows, Floats]:
    """Return the number of each row of a model, and the rows."""
    lines = (line.split("\t") for line in WEIGHTS.read_text("utf-8").splitlines())
    rows = {name: list(map(float, values)) for own, name, *values in lines if own == model}
    zeros = [0.0] * len(rows[BIAS])
    return _Rows({name: n for n, name in enumerate(rows)}), np.array([*rows.values(), zeros])


def chances(evidence: Sequence[Mapping[str, float]], model: Model) -> list[float]:
    """Return the chance that each change is grammatical and keeps the meaning."""
    if not evidence:
        return []
    rows, weights = weights_of(model)
    numbers = np.fromiter(map(rows.__getitem__, chain.from_iterable(evidence)), np.intp)
    values = np.fromiter(chain.from_iterable(each.values() for each in evidence), np.float64)
    starts = np.cumsum([0, *map(len, evidence[:-1])])
    sums = np.add.reduceat(weights[numbers] * values[:, None], starts) + weights[rows[BIAS]]
    log_odds = sums[:, 0] + (sums[:, 1:].clip(0) * weights[rows[OUTPUT], 1:]).sum(axis=1)
    found: list[float] = (1 / (1 + np.exp(-log_odds))).tolist()
    return found
