"""This step takes a part of a corpus, by label and position."""

from collections.abc import Mapping
from dataclasses import dataclass

from moses_base.errors import InputError
from moses_base.reader import (
    count_lines,
    read_lines,
    require_equal_lengths,
    squeeze,
)
from moses_base.writer import write_lines
from moses_ext.experiment.step import File, Job, Rate, Step


@dataclass(frozen=True, kw_only=True)
class TakePart(Step):
    """Repeats of the last language's lines are left out. The outputs are `text.LANG`."""

    ACTION = "text.take"
    COST = Rate(cpu_seconds=0.03, memory_mb=2, disk_mb=0.1)

    texts: Mapping[str, File]  # By language.
    labels: File | None
    label: str | None
    skip: int
    lines: int | None

    def run(self, job: Job) -> None:
        paths = [*self.texts.values(), *([self.labels] if self.labels else [])]
        require_equal_lengths(*((path, count_lines(path)) for path in paths))
        seen: set[str] = set()
        rows = []
        for row in zip(*map(read_lines, paths), strict=True):
            target = squeeze(row[len(self.texts) - 1])
            has_label = self.labels is None or squeeze(row[-1]) == self.label
            if target and target not in seen and has_label:
                seen.add(target)
                rows.append(row)
                if self.lines and len(rows) == self.skip + self.lines:
                    break
        if len(rows) < self.skip + (self.lines or 1):
            kind = f" labelled {self.label}" if self.labels else ""
            raise InputError(f"the corpus has only {len(rows):,} different lines{kind}; take fewer")
        for side, lang in enumerate(self.texts):
            write_lines(job / f"text.{lang}", (row[side] for row in rows[self.skip :]))


STEP = TakePart
