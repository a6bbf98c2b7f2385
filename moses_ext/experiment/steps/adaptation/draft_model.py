"""This step makes the draft model of an adapted system."""

from dataclasses import dataclass
from pathlib import Path

from moses_ext.adaptation.settings import AdaptOptions
from moses_ext.experiment.step import Job, Rate
from moses_ext.experiment.steps.adaptation._drafts import DraftStep


@dataclass(frozen=True, kw_only=True)
class MakeDraftModel(DraftStep):
    """The model is stored beside the record, fine-tuned if that helps."""

    ACTION = "adaptation.draft_model"
    REVISION = 1
    COST = Rate(disk_mb=0.2, parallel=True, fixed_seconds=1500, fixed_memory_mb=7000)
    OUTPUTS = ("draft-model.json",)

    def run(self, job: Job) -> None:
        from moses_ext.adaptation.drafts.model import make_draft_model
        from moses_ext.adaptation.interim import PartJob, load_interim

        part_job = PartJob(AdaptOptions(seed=self.seed), job.folder, job.threads)
        make_draft_model(
            part_job, self.draft_job(), load_interim(Path(self.before).parent).materials
        )


STEP = MakeDraftModel
