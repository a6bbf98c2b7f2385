"""These keys of the config steer tuning."""

from typing import Literal

from moses_ext.documents import Record, Several
from moses_ext.experiment.config.sections import Seed, key


class Tuning(Record):
    """`tuning`"""

    optimizer: Literal["mert", "pro", "mira"] = key("mert", "Fits the weights in each round.")
    seeds: Several[Seed] = key((), "One tuning run for each; else `seed` alone.", max_length=100)
    rounds: int = key(25, "At most.", ge=1, le=1000)
    n_best: int = key(100, "The size of each round's lists.", ge=2, le=100_000)
    restarts: int = key(20, "Of MERT, in each round.", ge=0, le=10_000)
    fixed: Several[str] = key((), "Features that keep their weights; `NAME:2` for one weight.")
