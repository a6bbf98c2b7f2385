"""This step records how the text of a run was prepared, with the models that raw text needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import cast

from moses_base.progress import log
from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.experiment.step import File, Job, Keyed, Rate, Step
from moses_ext.text.escapes import escape_reserved
from moses_ext.text.preparation import (
    PREPARATION,
    RECASER,
    Case,
    Preparation,
    Side,
    case_of,
    truecaser_name,
)
from moses_ext.text.settings import RecaserSettings

_SAMPLE_LINES = 2000
# Few lines of written text start in lower case, and most lines of truecased text do.
_LEAST_SMALL_START_SHARE = 0.2


def _case_of_tokens(text: File) -> Case:
    if case_of(text) == "lowercase":
        return "lowercase"
    starts = [line[0] for line in islice(filter(None, read_lines(text, "fields")), _SAMPLE_LINES)]
    small, capital = sum(map(str.islower, starts)), sum(map(str.isupper, starts))
    return "truecase" if small > _LEAST_SMALL_START_SHARE * (small + capital) else "keep"


@dataclass(frozen=True, kw_only=True)
class PrepareForRawText(Step):
    """The record names its models as they are linked in systems/NAME."""

    ACTION = "text.finishing"
    DEFAULTS = (RecaserSettings,)
    COST = Rate(cpu_seconds=1, memory_mb=3, parallel=True)
    OUTPUTS = (PREPARATION,)

    languages: Sequence[str]
    case: str  # As the config has it.
    tokenized: Mapping[str, File]  # Corpora that came prepared, by language. Their case counts.
    base: File | None  # A lab's system whose training text is not given.
    truecased: Sequence[str]  # The languages that have a truecasing model.
    tokenizers: Mapping[str, Keyed[list[str]]]
    splitters: Mapping[str, Keyed[list[str]]]
    cased: Sequence[File]  # The target text that a recaser may learn from.

    def _side(self, lang: str, job: Job) -> Side:
        case = cast(Case, self.case)
        if lang in self.tokenized:
            case = _case_of_tokens(self.tokenized[lang])
        model = job / truecaser_name(lang)
        if lang in self.truecased and case != "lowercase":
            case = "truecase"
        elif case == "truecase" and lang in self.tokenized:
            self._train_truecaser(lang, model)
        has_model = case == "truecase" and (lang in self.truecased or model.exists())
        programs = (self.tokenizers.get(lang), self.splitters.get(lang))
        return Side(
            lang,
            case,
            model if has_model else None,
            *(program.value if program else None for program in programs),
        )

    def _train_truecaser(self, lang: str, model: Path) -> None:
        """Learn each word's usual form from the training text, or else from the phrase tables."""
        from moses_ext.text.truecase import train_truecaser

        if self.base is None:
            train_truecaser([self.tokenized[lang]], model)
            return
        features = read_ini(self.base).features
        tables = [f.text_file() for f in features if f.is_phrase_table and not f.has_factors]
        if not any(tables):
            log.warning(
                "`translate` will need a truecaser; name it as prepare.truecase_model.%s", lang
            )
            return
        column, phrases = self.languages.index(lang), model.with_name("phrases")
        lines = (line for table in filter(None, tables) for line in read_lines(table, "fields"))
        # A truecaser does not count a line's first word.
        write_lines(
            phrases, (f"- {escape_reserved(line.split(' ||| ')[column])}" for line in lines if line)
        )
        train_truecaser([phrases], model)
        phrases.unlink()

    def run(self, job: Job) -> None:
        from moses_ext.text.recase import train_recaser

        source, target = (self._side(lang, job) for lang in self.languages)
        is_lowercased = target.case == "lowercase"
        if is_lowercased:
            train_recaser(self.cased, job / RECASER, lang=target.language, threads=job.threads)
        Preparation(source, target, job / RECASER if is_lowercased else None).write(job.folder)


STEP = PrepareForRawText
