"""This step runs one part of an adaptation on the draft of the step before it."""

from dataclasses import dataclass
from pathlib import Path

from moses_ext.adaptation.settings import DRAFT, AdaptSettings
from moses_ext.experiment.step import File, Job, Rate, Step, job_settings


@dataclass(frozen=True, kw_only=True)
class AdaptationPart(Step):
    """The result says what the part chose and why."""

    ACTION = "adaptation.part"
    COST = Rate(cpu_seconds=0.35, memory_mb=25, disk_mb=3, parallel=True)
    OUTPUTS = (DRAFT,)

    settings: AdaptSettings = job_settings(always=("seed",))
    before: File
    part: str
    part_revision: int

    def run(self, job: Job) -> object:
        from moses_ext.adaptation.adapt import run_part
        from moses_ext.adaptation.draft import Task, load_draft

        task = Task(self.settings, job.folder, job.threads)
        draft = run_part(self.part, task, load_draft(Path(self.before).parent))
        draft.save(job.folder)
        return draft.materials.choices[-1]


STEP = AdaptationPart
