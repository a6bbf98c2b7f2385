"""This step aligns a selection, and learns from the training text as well."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

from moses_base.reader import count_lines, read_lines
from moses_base.writer import write_lines
from moses_ext.experiment.step import File, Job, Rate, Step
from phrase_tables.alignment.settings import AlignSettings


@dataclass(frozen=True, kw_only=True)
class AlignWith(Step):
    """The output has the links of the selection alone."""

    ACTION = "models.align_with"
    REVISION = 1
    DEFAULTS = (AlignSettings,)
    COST = Rate(cpu_seconds=0.4, memory_mb=6, disk_mb=0.1, parallel=True)
    OUTPUTS = ("alignment",)

    source: File
    target: File
    others: Sequence[File] | None  # The two sides of the training text.
    method: str
    fast_align: File | None

    def run(self, job: Job) -> None:
        from phrase_tables.alignment.align import align

        source, target, links = job / "source", job / "target", job / "all-links"
        for side, (text, joined) in enumerate([(self.source, source), (self.target, target)]):
            more = read_lines(self.others[side]) if self.others else ()
            write_lines(joined, chain(read_lines(text), more))
        align(
            source,
            target,
            links,
            method=self.method,
            threads=job.threads,
            fast_align=self.fast_align,
        )
        write_lines(job / "alignment", islice(read_lines(links), count_lines(self.source)))
        for scratch in (source, target, links):
            scratch.unlink()


STEP = AlignWith
