"""This step measures the perplexity of a system's own language model."""

from dataclasses import dataclass

from moses_ext.experiment.step import File, Job, Rate, Step


@dataclass(frozen=True, kw_only=True)
class MeasureLm(Step):
    """The text is the test set's reference."""

    ACTION = "evaluation.measure"
    COST = Rate(cpu_seconds=0.1, memory_mb=6)

    lm: File
    text: File

    def run(self, job: Job) -> object:
        from moses_ext.lm.query import perplexity

        return perplexity(self.lm, self.text, threads=job.threads)


STEP = MeasureLm
