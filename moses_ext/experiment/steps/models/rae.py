"""This step builds a lexicon with a recursive autoencoder."""

from collections.abc import Sequence
from dataclasses import dataclass

from moses_base.part_settings import PartValues
from moses_ext.experiment.step import File, Job, Rate
from moses_ext.experiment.steps._counts import Entries
from moses_ext.experiment.steps.models._lexicon import LEXICON, LexiconStep


@dataclass(frozen=True, kw_only=True)
class RaeLexicon(LexiconStep):
    """The settings are the options of `lexicon rae`."""

    ACTION = "models.rae"
    COST = Rate(cpu_seconds=4, memory_mb=8, disk_mb=0.05, parallel=True)

    texts: Sequence[File]
    settings: PartValues
    trees: Sequence[File]
    spacy: str | None
    vectors: File | None
    seed: int

    def run(self, job: Job) -> Entries:
        from moses_ext.experiment.rae_settings import grouped
        from phrase_tables.rae.build import Recipe
        from phrase_tables.rae.lexicon import rae_lexicon

        code_book, training, search = grouped(self.settings)
        recipe = Recipe(
            vectors=self.vectors,
            trees=self.trees,
            spacy=self.spacy,
            code_book=code_book,
            training=training,
        )
        return Entries(
            rae_lexicon(
                self.texts,
                job / LEXICON,
                recipe=recipe,
                search=search,
                seed=self.seed,
                **self.keywords(job),
            )
        )


STEP = RaeLexicon
