"""Training alignments, tables, language models and lexica."""

from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import Any

from moses_base.reader import count_lines, read_lines
from moses_base.writer import write_lines
from moses_ext.experiment.actions import Job


def align(
    job: Job, source: Path, target: Path, directions: list[Path], fast_align: str | None
) -> None:
    """Align a corpus, or symmetrise its two ready directions."""
    from phrase_tables.alignment import align as aligning

    output, threads = job / "alignment", job.threads
    if directions:
        forward, reverse = directions
        aligning.symmetrize(forward, reverse, output, source=source, target=target, threads=threads)
    else:
        aligning.align(source, target, output, threads=threads, fast_align=fast_align)


def align_with(
    job: Job, source: Path, target: Path, others: list[Path] | None, fast_align: str | None
) -> None:
    """Align a selection, with the training text to learn from as well."""
    joined = [job / "source", job / "target"]
    for side, (text, copy) in enumerate(zip((source, target), joined, strict=True)):
        write_lines(copy, chain(read_lines(text), read_lines(others[side]) if others else ()))
    align(job, joined[0], joined[1], [], fast_align)
    write_lines(job / "alignment", islice(read_lines(job / "alignment"), count_lines(source)))
    for copy in joined:
        copy.unlink()


def train(job: Job, source: Path, target: Path, alignment: Path, **options: Any) -> dict[str, int]:
    """Train a phrase table and a reordering table."""
    from phrase_tables.training.train import train as train_tables

    entries = train_tables(source, target, alignment, job.folder, threads=job.threads, **options)
    return {"entries": entries}


def lm(job: Job, texts: list[Path], **options: Any) -> dict[str, Any]:
    """Train a language model."""
    from moses_ext.lm.estimate import train_lm

    return asdict(train_lm(texts, job / "lm.arpa", threads=job.threads, **options))


def reordering(
    job: Job, source: Path, target: Path, alignment: Path, settings: dict[str, Any], **options: Any
) -> dict[str, Any]:
    """Train a classifier for ITG decoding."""
    from moses_ext.experiment.rae_settings import of_classifier
    from phrase_tables.reordering.train import train_reordering

    output, given = job / "reordering.npz", of_classifier(settings)
    return asdict(
        train_reordering(
            source, target, alignment, output, settings=given, threads=job.threads, **options
        )
    )


def pivot(job: Job, tables: list[Path], **options: Any) -> dict[str, int]:
    """Build a lexicon by pivoting."""
    from phrase_tables.lexica.pivot import pivot_lexicon

    return {"entries": pivot_lexicon(tables, job / "lexicon.tsv", threads=job.threads, **options)}


def rae(
    job: Job,
    texts: list[Path],
    settings: dict[str, Any],
    trees: list[Path],
    spacy: str | None,
    vectors: Path | None,
    **options: Any,
) -> dict[str, int]:
    """Build a lexicon with a recursive autoencoder."""
    from moses_ext.experiment.rae_settings import grouped
    from phrase_tables.rae.build import Recipe
    from phrase_tables.rae.lexicon import rae_lexicon

    code_book, training, search = grouped(settings)
    recipe = Recipe(
        vectors=vectors, trees=trees, spacy=spacy, code_book=code_book, training=training
    )
    output = job / "lexicon.tsv"
    return {
        "entries": rae_lexicon(
            texts, output, recipe=recipe, search=search, threads=job.threads, **options
        )
    }


def merged(job: Job, pivot: Path, rae: Path, **options: Any) -> dict[str, int]:
    """Merge a pivot lexicon with an RAE lexicon."""
    from phrase_tables.lexica.merge import merge_lexica

    return {
        "entries": merge_lexica(pivot, rae, job / "lexicon.tsv", threads=job.threads, **options)
    }
