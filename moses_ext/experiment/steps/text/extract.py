"""This step extracts the sentences of some of a source's PDFs."""

from collections.abc import Sequence
from dataclasses import dataclass

from moses_base.writer import write_lines
from moses_ext.experiment.step import File, Job, Rate, Step


@dataclass(frozen=True, kw_only=True)
class ExtractPdfs(Step):
    """Each shard of a folder of PDFs is one such step."""

    ACTION = "text.extract"
    REVISION = 1
    COST = Rate(cpu_seconds=0, disk_mb=1, parallel=True)
    OUTPUTS = ("text",)

    pdfs: Sequence[File]
    lang: str

    def run(self, job: Job) -> None:
        from moses_ext.corpus.pdf.extract import pdf_lines

        write_lines(job / "text", pdf_lines(self.pdfs, lang=self.lang, threads=job.threads))


STEP = ExtractPdfs
