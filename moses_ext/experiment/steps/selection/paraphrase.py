"""This step enlarges a text with any paraphraser, such as `best` or one from a plugin."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from moses_base.registry import Registry
from moses_ext.decoder.backends.backend import Backend
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.experiment.step import File, Job, Keyed, Rate, Step
from moses_ext.experiment.steps._counts import Lines
from moses_ext.experiment.steps._parts import StoredValues, plain_values
from moses_ext.paraphrase.methods import PARAPHRASERS
from moses_ext.paraphrase.settings import ParaphraseSettings


@dataclass(frozen=True, kw_only=True)
class ParaphraseText(Step):
    """An argument that the method does not read is None."""

    ACTION = "selection.paraphrase"
    DEFAULTS = (ParaphraseSettings,)
    OUTPUTS = ("text",)

    method: str
    text: File
    lexicon: File | None = None
    base: File | None = None  # The system whose language model is used, as in the thesis.
    n_best: int | None = None
    rate: float | None = None
    rounds: int | None = None
    weights: File | None = None
    settings: StoredValues = field(default_factory=dict)
    backend: Keyed[Backend] | None = None
    seed: int | None = None
    lang: str | None = None

    @property
    def cost(self) -> Rate:
        return PARAPHRASERS[self.method].cost

    @property
    def varies_by_processor(self) -> bool:
        return "judge" in self.settings

    def plugins(self) -> Sequence[tuple[Registry[Any], str]]:
        return [(PARAPHRASERS, self.method)]

    def run(self, job: Job) -> Lines:
        from moses_ext.paraphrase.paraphrase import run_paraphrasing
        from moses_ext.systems.building.language_models import word_lms

        lms = word_lms(read_ini(self.base)) if self.base else []
        names = ("n_best", "rate", "rounds", "seed", "lang")
        settings = ParaphraseSettings(
            self.text,
            job / "text",
            method=self.method,
            input="tokenized",
            lexicon=self.lexicon,
            lm=next((lm.arguments["path"] for lm in lms if lm.kind == "KENLM"), None),
            weights=self.weights,
            settings=plain_values(self.settings),
            backend=self.backend.value if self.backend else None,
            threads=job.threads,
            **{name: getattr(self, name) for name in names if getattr(self, name) is not None},
        )
        return Lines(run_paraphrasing(settings))


STEP = ParaphraseText
