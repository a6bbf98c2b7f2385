"""This step paraphrases a text by decoding."""

from dataclasses import dataclass

from moses_ext.experiment.step import Rate
from moses_ext.experiment.steps.selection.paraphrase import ParaphraseText


@dataclass(frozen=True, kw_only=True)
class Reword(ParaphraseText):
    """It keeps each line's n-best list."""

    ACTION = "selection.reword"
    COST = Rate(cpu_seconds=0.1, memory_mb=10, disk_mb=1, parallel=True)

    method: str = "decode"


STEP = Reword
