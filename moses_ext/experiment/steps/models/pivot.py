"""This step builds a lexicon by pivoting."""

from collections.abc import Sequence
from dataclasses import dataclass

from moses_ext.experiment.step import File, Job, Rate
from moses_ext.experiment.steps._counts import Entries
from moses_ext.experiment.steps.models._lexicon import LEXICON, LexiconStep


@dataclass(frozen=True, kw_only=True)
class PivotLexicon(LexiconStep):
    """The tables need counts."""

    ACTION = "models.pivot"
    COST = Rate(cpu_seconds=0.07, memory_mb=0.5, disk_mb=0.01, parallel=True)

    tables: Sequence[File]

    def run(self, job: Job) -> Entries:
        from phrase_tables.lexica.pivot import pivot_lexicon

        return Entries(pivot_lexicon(self.tables, job / LEXICON, **self.keywords(job)))


STEP = PivotLexicon
