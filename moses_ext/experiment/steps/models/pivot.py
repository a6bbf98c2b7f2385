"""This step builds a lexicon by pivoting."""

from dataclasses import dataclass

from moses_ext.experiment.step import Rate
from moses_ext.experiment.steps.models.lexicon import BuildLexicon


@dataclass(frozen=True, kw_only=True)
class PivotLexicon(BuildLexicon):
    """The tables need counts."""

    ACTION = "models.pivot"
    COST = Rate(cpu_seconds=0.07, memory_mb=0.5, disk_mb=0.01, parallel=True)

    method: str = "pivot"


STEP = PivotLexicon
