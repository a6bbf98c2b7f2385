"""This step turns any source into one plain file for each language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from moses_base.progress import log
from moses_base.reader import (
    Skipped,
    read_blocks,
)
from moses_base.registry import Registry
from moses_base.streams import TextFile
from moses_ext.corpus.source import Source
from moses_ext.experiment.step import File, Job, Keyed, Rate, Step
from moses_ext.text import sentences


@dataclass(frozen=True)
class CorpusSize:
    """These are the lines that were kept, and those that each cleaning rule removed."""

    lines: int
    removed: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class ReadCorpus(Step):
    """The output for each language is `text.LANG`."""

    ACTION = "text.read"
    COST = Rate(cpu_seconds=0.03, disk_mb=1)
    READS_ORIGINALS = True

    source: Keyed[Source]
    languages: Sequence[str]
    tokenized: bool
    pool: bool  # A pool's bad lines are skipped, and those of other corpora are errors.
    skip_bad_encoding: bool
    parts: Sequence[File] = ()  # The text of the source's PDFs, if other steps have extracted it.

    @property
    def revision(self) -> int:
        """The step's own revision, and that of the sentence splitter if cleaning uses it."""
        return self.REVISION + (
            sentences.REVISION if self.source.value.rules().split_sentences else 0
        )

    def plugins(self) -> Sequence[tuple[Registry[Any], str]]:
        return self.source.value.parts(self.languages)

    def run(self, job: Job) -> CorpusSize:
        from moses_ext.corpus.convert import convert

        corpus = self.source.value
        if self.parts:
            paths = tuple(map(str, self.parts))
            corpus = Source(path=paths, format="text", clean=corpus.clean, settings=corpus.settings)
        outputs = {lang: job / f"text.{lang}" for lang in self.languages}
        skipped = Skipped(self.skip_bad_encoding) if self.pool else None
        done = convert(corpus, outputs, skipped=skipped, threads=job.threads)
        sides = corpus.sides(self.languages)
        if skipped:
            skipped.report(sides[0][0] if sides else "the pool")
        if self.tokenized:
            for number, copy in enumerate(outputs.values()):
                originals = sides[number] if len(sides) == len(outputs) else []
                has_same_lines = len(originals) == 1 and not corpus.clean
                self._check_tokens(
                    TextFile(copy, label=str(originals[0]) if has_same_lines else None)
                )
        removed = {rule: count for rule, count in done.removed.items() if count}
        if removed:
            log.info(
                "Cleaning removed %s", ", ".join(f"{n:,} ({rule})" for rule, n in removed.items())
            )
        return CorpusSize(done.kept, removed)

    def _check_tokens(self, text: TextFile) -> None:
        """Read the tokens now, while a fault can still be named by the user's own file."""
        for _ in read_blocks(text, "tokens", skipped=Skipped() if self.pool else None):
            pass


STEP = ReadCorpus
