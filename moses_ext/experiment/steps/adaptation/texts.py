"""This step makes the first interim of an adaptation."""

from collections.abc import Sequence
from dataclasses import dataclass

from moses_ext.adaptation.settings import INTERIM, AdaptInputs, AdaptOptions
from moses_ext.experiment.step import File, Job, Rate, Step


@dataclass(frozen=True, kw_only=True)
class AdaptationTexts(Step):
    """The interim has the texts without their held-out lines."""

    ACTION = "adaptation.texts"
    REVISION = 3
    COST = Rate(cpu_seconds=0.02, memory_mb=1, disk_mb=1)
    OUTPUTS = (INTERIM,)

    inputs: AdaptInputs
    written: Sequence[File]  # The in-domain source and target as raw text, if they came so.
    seed: int

    def run(self, job: Job) -> None:
        from moses_ext.adaptation.interim import PartJob
        from moses_ext.adaptation.texts import first_interim
        from moses_ext.systems.system import read_system

        part_job = PartJob(AdaptOptions(seed=self.seed), job.folder, job.threads)
        base = read_system(self.inputs.ini, reranked=False).ini
        first_interim(part_job, self.inputs, base, self.written, are_apart=True).save(job.folder)


STEP = AdaptationTexts
