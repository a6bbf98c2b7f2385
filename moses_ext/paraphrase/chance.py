"""Logistic models turn the evidence for a change into its chance of being right.

weights.tsv has a column for each model. `benchmarks/paraphrase_fit.py` writes it.
"""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

# The first sees a pair alone, the second sees it in its sentence, and the third also asks a judge.
# Other orders of the words have their own. The last tells how likely people are to write a change.
Model = Literal["pair", "sentence", "judged", "move", "usual"]

WEIGHTS = Path(__file__).with_name("weights.tsv")
BIAS = "bias"


@cache
def _weights(model: Model) -> Mapping[str, float]:
    header, *rows = (line.split("\t") for line in WEIGHTS.read_text("utf-8").splitlines())
    return {row[0]: float(row[header.index(model)]) for row in rows}


def chance(evidence: Mapping[str, float], model: Model) -> float:
    """Return the chance that a change is grammatical and keeps the meaning."""
    weights = _weights(model)
    log_odds = weights[BIAS] + sum(
        [weights.get(name, 0) * value for name, value in evidence.items()]
    )
    return 1 / (1 + math.exp(-log_odds))
