"""This step gives an adapted system its editor of drafts."""

from dataclasses import dataclass
from pathlib import Path

from moses_ext.adaptation.settings import AdaptOptions
from moses_ext.experiment.step import File, Job, Rate
from moses_ext.experiment.steps.adaptation._drafts import DraftStep
from moses_ext.experiment.steps.systems._ini import INI


@dataclass(frozen=True, kw_only=True)
class TuneEditor(DraftStep):
    """The result is that of the adaptation, with the editor's choice."""

    ACTION = "adaptation.editor"
    REVISION = 1
    COST = Rate(cpu_seconds=0.1, memory_mb=2, parallel=True, fixed_seconds=90, fixed_memory_mb=800)
    OUTPUTS = (INI,)

    plain: File  # The adapted system without drafts.
    record: File  # Of the draft model.

    def run(self, job: Job) -> object:
        from moses_ext.adaptation.drafts.editor import with_editor
        from moses_ext.adaptation.final_tuning import Finished, read_report
        from moses_ext.adaptation.interim import PartJob, load_interim
        from moses_ext.systems.system import read_system

        part_job = PartJob(AdaptOptions(seed=self.seed), job.folder, job.threads)
        plain = Finished(read_system(self.plain), read_report(Path(self.plain).parent))
        interim, model = load_interim(Path(self.before).parent), Path(self.record).parent
        finished = with_editor(part_job, self.draft_job(), interim, plain, model)
        finished.system.write(job / INI, movable=job.folder.parent)
        return finished.report


STEP = TuneEditor
