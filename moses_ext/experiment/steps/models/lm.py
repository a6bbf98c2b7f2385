"""This step trains a language model."""

from dataclasses import dataclass, replace

from moses_ext.experiment.step import Job, Rate, Step, job_settings
from moses_ext.lm.settings import TrainLmSettings


@dataclass(frozen=True, kw_only=True)
class TrainLm(Step):
    """The settings' own output is ignored."""

    ACTION = "models.lm"
    COST = Rate(cpu_seconds=0.2, memory_mb=8, disk_mb=9, parallel=True)
    OUTPUTS = ("lm.arpa",)

    settings: TrainLmSettings = job_settings(
        always=("order", "vocab_pad"), stored_as={"text": "texts"}
    )

    def run(self, job: Job) -> object:
        from moses_ext.lm.estimate import run_training

        return run_training(replace(self.settings, output=job / "lm.arpa", threads=job.threads))


STEP = TrainLm
