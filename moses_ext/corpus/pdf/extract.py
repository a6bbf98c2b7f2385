"""Many PDFs to text. Each is read in a process of its own, so a bad one never stops the rest."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from moses_base.errors import InputError, PathArg, display_name
from moses_base.progress import Progress, log
from moses_base.streams import rereadable
from moses_base.threads import thread_count
from moses_base.writer import write_lines
from moses_ext.corpus.paths import expand
from moses_ext.text.language import checked_language
from moses_ext.text.workers import Lost, isolated_map

DEFAULT_SECONDS = 300.0
DEFAULT_MEMORY = 2 << 30


@dataclass
class Extracted:
    """How many documents were read and lines written, and why each other file was skipped."""

    documents: int = 0
    lines: int = 0
    skipped: dict[str, str] = field(default_factory=dict)


def _read(lang: str | None, paragraphs: bool, job: tuple[PathArg, Path | None]) -> list[str] | str:
    """A document's lines, or the reason why it has none. Runs in a worker."""
    from moses_ext.corpus.pdf.document import document_lines

    try:
        return document_lines(job[0], lang=lang, paragraphs=paragraphs, pictures=job[1])
    except InputError as error:
        if error.path is not None and Path(error.path).suffix == ".png":
            raise
        return error.message


def pdf_lines(
    files: Sequence[PathArg],
    *,
    lang: str | None = None,
    paragraphs: bool = False,
    draw: PathArg | None = None,
    seconds: float = DEFAULT_SECONDS,
    memory: int = DEFAULT_MEMORY,
    threads: int | None = None,
    tally: Extracted | None = None,
) -> Iterator[str]:
    """The sentences or paragraphs of the files, in their order. See `extract_pdfs`."""
    tally = tally or Extracted()
    jobs = [
        # Files in different folders may share a name.
        (file, None if draw is None else Path(draw, f"{number}-{Path(file).stem[:100]}"))
        for number, file in enumerate(files, 1)
    ]
    work = partial(_read, lang and checked_language(lang), paragraphs)
    results = isolated_map(work, jobs, thread_count(threads), seconds=seconds, memory=memory)
    progress = Progress("reading PDFs", "files", len(files))
    for index, result in enumerate(results):
        if isinstance(result, list):
            tally.documents += 1
            yield from result
        else:
            name = display_name(files[index])
            reason = result.reason if isinstance(result, Lost) else result
            tally.skipped[name] = reason
            log.warning("%s: skipped, because %s", name, reason)
        progress.advance()


def _unless_all_skipped(lines: Iterator[str], tally: Extracted) -> Iterator[str]:
    yield from lines
    if not tally.documents:
        name, reason = next(iter(tally.skipped.items()))
        others = len(tally.skipped) - 1
        also = f", nor do the {others:,} other files" if others else ""
        raise InputError(f"gives no text{also}: {reason}", name)


def extract_pdfs(
    inputs: Sequence[PathArg],
    output: PathArg,
    *,
    lang: str | None = None,
    paragraphs: bool = False,
    draw: PathArg | None = None,
    seconds: float = DEFAULT_SECONDS,
    memory: int = DEFAULT_MEMORY,
    threads: int | None = None,
) -> Extracted:
    """Write the running text of PDFs, saved `pdftohtml -xml` output, folders or globs.

    A line is a sentence, or else a whole paragraph. `lang` picks the rules for hyphens and
    sentence ends; by default each document is taken as German, English or French. `draw` is a
    folder for pictures of the pages. A file that needs more than `seconds`, or more bytes than
    `memory`, is skipped.
    """
    tally = Extracted()
    with ExitStack() as stack:
        files = [
            stack.enter_context(rereadable(file)) if str(file) == "-" or file.is_fifo() else file
            for name in inputs
            for file in expand(name)
        ]
        if not files:
            raise InputError("no PDF was named")
        lines = pdf_lines(
            files,
            lang=lang,
            paragraphs=paragraphs,
            draw=draw,
            seconds=seconds,
            memory=memory,
            threads=threads,
            tally=tally,
        )
        tally.lines = write_lines(output, _unless_all_skipped(lines, tally))
    return tally
