"""This step merges a pivot lexicon with an RAE lexicon."""

from collections.abc import Sequence
from dataclasses import dataclass

from moses_ext.experiment.step import File, Job, Rate
from moses_ext.experiment.steps._counts import Entries
from moses_ext.experiment.steps.models._lexicon import LEXICON, LexiconStep


@dataclass(frozen=True, kw_only=True)
class MergedLexicon(LexiconStep):
    """It compares the contexts of their entries in the texts."""

    ACTION = "models.merged"
    COST = Rate(cpu_seconds=0.3, memory_mb=5, disk_mb=0.02, parallel=True)

    pivot: File
    rae: File
    texts: Sequence[File]

    def run(self, job: Job) -> Entries:
        from phrase_tables.lexica.merge import merge_lexica

        return Entries(
            merge_lexica(
                self.pivot, self.rae, job / LEXICON, texts=self.texts, **self.keywords(job)
            )
        )


STEP = MergedLexicon
