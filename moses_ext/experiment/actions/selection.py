"""Paraphrasing the in-domain text, and selecting from the pool."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from moses_ext.experiment.actions import Job
from moses_ext.selection.settings import SelectSettings


def hold_out(job: Job, text: Path, seed: int) -> None:
    """Split dev text off the in-domain text."""
    from moses_ext.selection import holdout

    holdout.hold_out(text, job / "in-domain", job / "dev", seed=seed)


def replace(job: Job, text: Path, lexicon: Path, **options: Any) -> dict[str, int]:
    """Paraphrase by random replacement."""
    from moses_ext.paraphrase.methods.replacement import paraphrase_randomly

    return {"lines": paraphrase_randomly(lexicon, text, job / "text", **options)}


def reword(
    job: Job,
    text: Path,
    lexicon: Path,
    base: Path,
    n_best: int,
    weights: Path | None,
    backend: list[str],
) -> dict[str, int]:
    """Paraphrase by decoding, with the base system's language model as in the thesis."""
    from moses_ext.decoder.backends.backend import Backend
    from moses_ext.decoder.ini.ini import read_ini
    from moses_ext.paraphrase.methods.decoding import paraphrase_by_decoding
    from moses_ext.systems.adapt import word_lms

    models = (lm.arguments["path"] for lm in word_lms(read_ini(base)) if lm.kind == "KENLM")
    lines = paraphrase_by_decoding(
        lexicon,
        text,
        job / "text",
        lm=next(models, None),
        n_best=n_best,
        weights=read_ini(weights).weights if weights else None,
        backend=Backend.choose(*backend),
        threads=job.threads,
    )
    return {"lines": lines}


def score(job: Job, in_domain: Path, pool: Path, shard: list[int], **options: Any) -> None:
    """Score one piece of the pool: `shard` has its number, and their count."""
    from moses_ext.selection.shards import score_shard

    number, count = shard
    settings = SelectSettings(in_domain, pool, job / "scores", threads=job.threads, **options)
    score_shard(settings, (number, count))


def select(job: Job, in_domain: Path, pool: Path, **options: Any) -> dict[str, Any]:
    """Select lines, or pairs if the pool's source side is given."""
    from moses_ext.selection.select import select as select_lines

    if "pool_source" in options:
        options["output_source"] = job / "selected.source"
    return asdict(select_lines(in_domain, pool, job / "selected", threads=job.threads, **options))
