"""This step aligns a corpus, or symmetrises its two ready directions."""

from collections.abc import Sequence
from dataclasses import dataclass

from moses_ext.experiment.step import File, Job, Rate, Step
from phrase_tables.alignment.settings import AlignSettings, SymmetrizeSettings


@dataclass(frozen=True, kw_only=True)
class Align(Step):
    """Our aligner runs, unless the lab's fast_align is named."""

    ACTION = "models.align"
    REVISION = 2
    DEFAULTS = (AlignSettings, SymmetrizeSettings)
    COST = Rate(cpu_seconds=0.4, memory_mb=6, disk_mb=0.4, parallel=True)
    OUTPUTS = ("alignment",)

    source: File
    target: File
    directions: Sequence[File]
    method: str
    fast_align: File | None

    def run(self, job: Job) -> None:
        from phrase_tables.alignment.align import align, symmetrize

        source, target, output = self.source, self.target, job / "alignment"
        if self.directions:
            forward, reverse = self.directions
            symmetrize(forward, reverse, output, source=source, target=target, threads=job.threads)
        else:
            align(
                source,
                target,
                output,
                method=self.method,
                threads=job.threads,
                fast_align=self.fast_align,
            )


STEP = Align
