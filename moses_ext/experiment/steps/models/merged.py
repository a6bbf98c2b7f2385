"""This step merges a pivot lexicon with an RAE lexicon."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from moses_ext.experiment.step import File, Rate
from moses_ext.experiment.steps.models.lexicon import BuildLexicon


@dataclass(frozen=True, kw_only=True)
class MergedLexicon(BuildLexicon):
    """It compares the contexts of their entries in the texts."""

    ACTION = "models.merged"
    COST = Rate(cpu_seconds=0.3, memory_mb=5, disk_mb=0.02, parallel=True)

    method: str = "merged"
    pivot: File
    rae: File
    texts: Sequence[File] = field()  # Without a default, it is hashed even when it is empty.

    def parts(self) -> Mapping[str, File]:
        return {"pivot": self.pivot, "rae": self.rae}


STEP = MergedLexicon
