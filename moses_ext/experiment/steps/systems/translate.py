"""This step translates a test set, or one shard of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.decoder.backends.backend import Backend
from moses_ext.decoder.decoding import blame_input
from moses_ext.experiment.draft import RawTest
from moses_ext.experiment.step import File, Job, Keyed, Rate, Step
from moses_ext.experiment.steps.systems._ini import index_models

TRANSLATION, DRAFTS = "translation", "drafts"


@dataclass(frozen=True, kw_only=True)
class Translate(Step):
    """The output is tokenised. A system that has a reranker is reranked."""

    ACTION = "systems.translate"
    COST = Rate(cpu_seconds=0.3, memory_mb=10, parallel=True)
    OUTPUTS = (TRANSLATION,)

    ini: File
    source: File
    backend: Keyed[Backend]
    shard: Sequence[int] | None  # Its number from 0, and the count of shards.
    # With this, the text takes the path of `translate`, and `DRAFTS` is written.
    raw: RawTest | None

    def run(self, job: Job) -> None:
        from moses_ext.systems.decoding import open_system_decoder
        from moses_ext.systems.system import read_system

        lines = list(read_lines(self.source, "fields"))
        number, count = self.shard or (0, 1)
        first, end = (len(lines) * edge // count for edge in (number, number + 1))
        if self.raw:
            self._edit_drafts(job, self.raw, lines[first:end])
            return
        system, backend = read_system(self.ini), self.backend.value
        index_models(job, system.ini, backend)
        with (
            open_system_decoder(
                system, lines[first:end], backend=backend, threads=job.threads
            ) as decoder,
            blame_input(self.source, first),
        ):
            write_lines(job / TRANSLATION, decoder.translate())

    def _edit_drafts(self, job: Job, raw: RawTest, lines: Sequence[str]) -> None:
        from moses_ext.adaptation.drafts.inputs import as_tokens, as_written
        from moses_ext.systems.system import read_system
        from moses_ext.translating.drafts.files import GivenDrafts, read_drafts
        from moses_ext.translating.raw_translator import RawTranslator

        preparation = raw.preparation.read()
        system = replace(read_system(self.ini), preparation=preparation)
        texts = as_written(lines, preparation.source, [raw.written] if raw.written else [])
        given = GivenDrafts(read_drafts(*raw.drafts)) if raw.drafts and system.editing else None
        with RawTranslator(
            system, backend=self.backend.value, threads=job.threads, drafts=given
        ) as translator:
            found = [best for (best,) in translator.translate([[text] for text in texts])]
        write_lines(job / TRANSLATION, as_tokens((each.text for each in found), preparation.target))
        drafts = (each.draft or each.text for each in found)
        write_lines(job / DRAFTS, as_tokens(drafts, preparation.target))


STEP = Translate
