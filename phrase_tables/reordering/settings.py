"""The settings of the classifiers. Each field is also an option of the command line."""

import math
from dataclasses import dataclass

from phrase_tables.rae.settings import Settings, setting

METHODS = ("rae", "maxent")
# What a classifier adds to a translation's features: two sums of log probabilities, and a count.
FEATURES = ("straight", "inverted", "inversions")
SPAN_LIMIT = 12
MAX_SPAN_LIMIT = 100


@dataclass(frozen=True, kw_only=True)
class ReorderingSettings(Settings):
    """Examples, the search for α and the λs, and the RAE's shape."""

    examples: int = setting(200_000, "the most to train on", 10, math.inf)
    max_span: int = setting(SPAN_LIMIT, "source words in a pair of blocks", 2, MAX_SPAN_LIMIT)
    trials: int = setting(8, "of the random search; the first has the usual values", 1, 1000)
    trial_examples: int = setting(20_000, "the most that a trial trains on", 10, math.inf)
    iterations: int = setting(60, "of L-BFGS, at most", 1, 100_000)
    dimension: int = setting(24, "of words and blocks; multiples of 8 decode fastest", 2, 512)
    activation: str = setting("tanh", "of the RAEs", "tanh", "identity")
