"""This step builds a lexicon with a recursive autoencoder."""

from dataclasses import dataclass

from moses_ext.experiment.step import Rate
from moses_ext.experiment.steps.models.lexicon import BuildLexicon


@dataclass(frozen=True, kw_only=True)
class RaeLexicon(BuildLexicon):
    """The settings are the options of `lexicon rae`."""

    ACTION = "models.rae"
    COST = Rate(cpu_seconds=4, memory_mb=8, disk_mb=0.05, parallel=True)

    method: str = "rae"


STEP = RaeLexicon
