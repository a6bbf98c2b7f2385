"""This step paraphrases a text by random replacement."""

from dataclasses import dataclass

from moses_ext.experiment.step import Rate
from moses_ext.experiment.steps.selection.paraphrase import ParaphraseText


@dataclass(frozen=True, kw_only=True)
class ReplaceRandomly(ParaphraseText):
    """Each round writes another copy of each line."""

    ACTION = "selection.replace"
    COST = Rate(cpu_seconds=2, memory_mb=20, disk_mb=8)

    method: str = "random"


STEP = ReplaceRandomly
