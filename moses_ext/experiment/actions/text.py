"""Reading, preparing and comparing texts."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from moses_base.errors import InputError
from moses_base.progress import log
from moses_base.reader import (
    Skipped,
    count_lines,
    read_blocks,
    read_lines,
    require_equal_lengths,
    squeeze,
)
from moses_base.streams import TextFile
from moses_base.writer import write_lines
from moses_ext.corpus.convert import convert
from moses_ext.corpus.source import Source
from moses_ext.experiment.actions import Job

# Shorter lines, such as "Thank you.", stand in many texts by chance.
_LEAK_WORDS = 6


def read(
    job: Job,
    source: dict[str, Any],
    languages: list[str],
    tokenized: bool,
    pool: bool,
    skip_bad_encoding: bool,
    parts: list[Path] | None = None,
) -> dict[str, Any]:
    """Turn any source into one plain file for each language. `parts` hold its PDFs' text."""
    if parts:
        source = source | {"path": parts, "format": "text"}
    corpus = Source.model_validate(source)
    outputs = {lang: job / f"text.{lang}" for lang in languages}
    skipped = Skipped(skip_bad_encoding) if pool else None
    done = convert(corpus, outputs, skipped=skipped, threads=job.threads)
    sides = corpus.sides(languages)
    if skipped:
        skipped.report(sides[0][0] if sides else "the pool")
    for side, copy in enumerate(outputs.values()) if tokenized else ():
        # Checked here, while a fault can still be named by the user's own file.
        files = sides[side] if len(sides) == len(outputs) else []
        label = str(files[0]) if len(files) == 1 and not corpus.clean else None
        for _ in read_blocks(TextFile(copy, label=label), "tokens", skipped=skipped and Skipped()):
            pass
    if removed := +done.removed:
        log.info("Cleaning removed %s", ", ".join(f"{n:,} ({rule})" for rule, n in removed.items()))
    return {"lines": done.kept, "removed": dict(removed)}


def extract(job: Job, pdfs: list[Path], lang: str) -> None:
    """The sentences of some of a source's PDFs."""
    from moses_ext.corpus.pdf.extract import pdf_lines

    write_lines(job / "text", pdf_lines(pdfs, lang=lang, threads=job.threads))


def take(
    job: Job,
    texts: dict[str, Path],
    labels: Path | None,
    label: str | None,
    skip: int,
    lines: int | None,
) -> None:
    """A part of a corpus, by label and position, without repeats of its last side."""
    paths = [*texts.values(), *([labels] if labels else [])]
    require_equal_lengths(*((path, count_lines(path)) for path in paths))
    seen: set[str] = set()
    rows = []
    for row in zip(*map(read_lines, paths), strict=True):
        target = squeeze(row[len(texts) - 1])
        if target and target not in seen and (labels is None or squeeze(row[-1]) == label):
            seen.add(target)
            rows.append(row)
            if lines and len(rows) == skip + lines:
                break
    if len(rows) < skip + (lines or 1):
        kind = f" labelled {label}" if labels else ""
        raise InputError(f"the corpus has only {len(rows):,} different lines{kind}; take fewer")
    for side, lang in enumerate(texts):
        write_lines(job / f"text.{lang}", (row[side] for row in rows[skip:]))


def truecaser(
    job: Job, text: Path, lang: str, tokenized: bool, tokenizer: list[str] | None
) -> None:
    """Train the truecasing model of one language."""
    from moses_ext.text.prepare import prepare
    from moses_ext.text.truecase import train_truecaser

    if not tokenized:
        prepare(text, job / "tokens", lang=lang, tokenizer=tokenizer, threads=job.threads)
    train_truecaser([text if tokenized else job / "tokens"], job / "model")
    (job / "tokens").unlink(missing_ok=True)


def tokenise(job: Job, text: Path, lang: str, pool: bool, **options: Any) -> None:
    """Prepare one language of a corpus."""
    from moses_ext.text.prepare import prepare

    skipped = Skipped() if pool else None
    prepare(text, job / f"text.{lang}", lang=lang, skipped=skipped, threads=job.threads, **options)
    if skipped:
        skipped.report(text)


def join(job: Job, parts: list[Path]) -> None:
    """Put the outputs of shards together again."""
    write_lines(job / "text", chain.from_iterable(map(read_lines, parts)))


def _held_lines(files: list[Path]) -> set[str]:
    return {line for file in files for line in read_lines(file, "fields") if line}


def overlap(job: Job, texts: dict[str, Path], held: dict[str, list[Path]]) -> list[dict[str, Any]]:
    """Count the dev, tuning and test lines that stand in each training text."""
    sets = {role: _held_lines(files) for role, files in held.items()}
    every = set().union(*sets.values())
    found = []
    for name, text in texts.items():
        shared = every.intersection(read_lines(text, "fields", skipped=Skipped()))
        for role, lines in sets.items():
            common = lines & shared
            long = sum(line.count(" ") + 1 >= _LEAK_WORDS for line in common)
            found.append({"text": name, "held_out": role, "lines": len(common), "long_lines": long})
            if long:
                log.warning(
                    "%s holds %d lines of the %s set, %d of them with %d words or more. A pool "
                    "loses them in selection; elsewhere they inflate the figures.",
                    *(name, len(common), role, long, _LEAK_WORDS),
                )
    return found


def without(job: Job, name: str, text: Path, held: dict[str, list[Path]]) -> dict[str, int]:
    """A whole corpus for a language model, less its dev, tuning and test lines."""
    unwanted = _held_lines([file for files in held.values() for file in files])
    skipped, removed = Skipped(), 0

    def kept() -> Iterator[str]:
        nonlocal removed
        for line in read_lines(text, "tokens", skipped=skipped):
            removed += line in unwanted
            if line and line not in unwanted:
                yield line

    lines = write_lines(job / "text", kept())
    skipped.report(name)
    if removed:
        log.warning("%s: removed %d lines that are dev, tuning or test lines", name, removed)
    return {"lines": lines, "removed": removed}
