"""This step puts the outputs of shards together again."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from moses_base.reader import (
    read_lines,
)
from moses_base.writer import write_lines
from moses_ext.experiment.step import File, Job, Rate, Step


@dataclass(frozen=True, kw_only=True)
class JoinTexts(Step):
    """The parts keep their order."""

    ACTION = "text.join"
    COST = Rate(disk_mb=1)
    OUTPUTS = ("text",)

    parts: Sequence[File]

    def run(self, job: Job) -> None:
        write_lines(job / "text", chain.from_iterable(map(read_lines, self.parts)))


STEP = JoinTexts
