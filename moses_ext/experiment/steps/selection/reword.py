"""This step paraphrases a text by decoding."""

from dataclasses import dataclass

from moses_ext.decoder.backends.backend import Backend
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.experiment.step import File, Job, Keyed, Rate, Step
from moses_ext.experiment.steps._counts import Lines


@dataclass(frozen=True, kw_only=True)
class Reword(Step):
    """It uses the base system's language model, as the thesis does."""

    ACTION = "selection.reword"
    COST = Rate(cpu_seconds=0.1, memory_mb=10, disk_mb=1, parallel=True)
    OUTPUTS = ("text",)

    text: File
    lexicon: File
    base: File
    n_best: int
    weights: File | None
    backend: Keyed[Backend]

    def run(self, job: Job) -> Lines:
        from moses_ext.paraphrase.methods.decoding import paraphrase_by_decoding
        from moses_ext.systems.adapt import word_lms

        models = (
            lm.arguments["path"] for lm in word_lms(read_ini(self.base)) if lm.kind == "KENLM"
        )
        lines = paraphrase_by_decoding(
            self.lexicon,
            self.text,
            job / "text",
            lm=next(models, None),
            n_best=self.n_best,
            weights=read_ini(self.weights).weights if self.weights else None,
            backend=self.backend.value,
            threads=job.threads,
        )
        return Lines(lines)


STEP = Reword
