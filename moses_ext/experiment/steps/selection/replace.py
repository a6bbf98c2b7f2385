"""This step paraphrases a text by random replacement."""

from dataclasses import dataclass

from moses_ext.experiment.step import File, Job, Rate, Step
from moses_ext.experiment.steps._counts import Lines


@dataclass(frozen=True, kw_only=True)
class ReplaceRandomly(Step):
    """Each round writes another copy of each line."""

    ACTION = "selection.replace"
    COST = Rate(cpu_seconds=2, memory_mb=20, disk_mb=8)
    OUTPUTS = ("text",)

    text: File
    lexicon: File
    rate: float
    rounds: int
    seed: int

    def run(self, job: Job) -> Lines:
        from moses_ext.paraphrase.methods.replacement import paraphrase_randomly

        return Lines(
            paraphrase_randomly(
                self.lexicon,
                self.text,
                job / "text",
                rate=self.rate,
                rounds=self.rounds,
                seed=self.seed,
            )
        )


STEP = ReplaceRandomly
