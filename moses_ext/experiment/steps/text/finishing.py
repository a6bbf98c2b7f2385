"""This step records how the text of a run was prepared, and trains its recaser if it needs one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from moses_ext.experiment.step import File, Job, Keyed, Rate, Step
from moses_ext.text.preparation import PREPARATION, RECASER, Case, Preparation, Side, case_of


@dataclass(frozen=True, kw_only=True)
class PrepareForRawText(Step):
    """The record names its models as they are linked in systems/NAME."""

    ACTION = "text.finishing"
    COST = Rate(cpu_seconds=1, memory_mb=3, parallel=True)
    OUTPUTS = (PREPARATION, RECASER)

    languages: Sequence[str]
    case: str  # As the config has it.
    tokenized: Mapping[str, File]  # Corpora that came prepared, by language. Their case counts.
    truecased: Sequence[str]  # The languages that have a truecasing model.
    tokenizers: Mapping[str, Keyed[list[str]]]
    splitters: Mapping[str, Keyed[list[str]]]
    cased: Sequence[File]  # The target text that a recaser may learn from.

    def _side(self, lang: str, job: Job) -> Side:
        case = cast(Case, self.case)
        if lang in self.tokenized:
            case = case_of(self.tokenized[lang])
        model: Path | None = None
        if lang in self.truecased and case != "lowercase":
            case, model = "truecase", job / f"truecase-model.{lang}"
        programs = (self.tokenizers.get(lang), self.splitters.get(lang))
        return Side(
            lang, case, model, *(program.value if program else None for program in programs)
        )

    def run(self, job: Job) -> None:
        from moses_ext.text.recase import train_recaser

        source, target = (self._side(lang, job) for lang in self.languages)
        is_lowercased = target.case == "lowercase"
        if is_lowercased:
            train_recaser(self.cased, job / RECASER, lang=target.language, threads=job.threads)
        else:
            (job / RECASER).touch()
        Preparation(source, target, job / RECASER if is_lowercased else None).write(job.folder)


STEP = PrepareForRawText
