"""This step removes the dev, tuning and test lines from a whole corpus."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from moses_base.progress import log
from moses_base.reader import (
    Skipped,
    read_lines,
)
from moses_base.writer import write_lines
from moses_ext.experiment.step import File, Job, Rate, Step
from moses_ext.experiment.steps.text.overlap import different_lines


@dataclass(frozen=True)
class Remainder:
    """These are the numbers of lines kept and removed."""

    lines: int
    removed: int


@dataclass(frozen=True, kw_only=True)
class RemoveHeldOut(Step):
    """What remains can train a language model."""

    ACTION = "text.without"
    COST = Rate(cpu_seconds=0.02, disk_mb=1)
    OUTPUTS = ("text",)

    name: str
    text: File
    held: Mapping[str, Sequence[File]]

    def run(self, job: Job) -> Remainder:
        unwanted = different_lines([file for files in self.held.values() for file in files])
        skipped, removed = Skipped(), 0

        def kept() -> Iterator[str]:
            nonlocal removed
            for line in read_lines(self.text, "tokens", skipped=skipped):
                if line in unwanted:
                    removed += 1
                elif line:
                    yield line

        lines = write_lines(job / "text", kept())
        skipped.report(self.name)
        if removed:
            log.warning(
                "%s: removed %d lines that are dev, tuning or test lines", self.name, removed
            )
        return Remainder(lines, removed)


STEP = RemoveHeldOut
