"""Measuring language models and translations."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.experiment.actions import Job


def measure(job: Job, lm: Path, text: Path) -> dict[str, Any]:
    """The perplexity of a system's own language model on the test set."""
    from moses_ext.lm.query import perplexity

    return asdict(perplexity(lm, text, threads=job.threads))


def compare(
    job: Job,
    source: Path,
    references: list[Path],
    systems: list[tuple[str, list[Path]]],
    detokenise: str | None,
    case: str | None,
    ter: bool,
    seed: int,
) -> dict[str, Any]:
    """Score the systems of one test set. Their final texts are kept as NAME.RUN.txt."""
    from moses_ext.systems.contrast import contrast
    from moses_ext.systems.score import score
    from moses_ext.text.prepare import undo

    texts = {
        name: [job / f"{name}.{n + 1}.txt" for n in range(len(runs))] for name, runs in systems
    }
    for name, runs in systems:
        for tokens, text in zip(runs, texts[name], strict=True):
            if detokenise:
                undo(tokens, text, lang=detokenise, detruecase=case == "truecase", threads=1)
            else:
                write_lines(text, read_lines(tokens))
    tokenize, lowercase = "13a" if detokenise else "none", case == "lowercase"
    scores = asdict(
        score(
            references,
            texts,
            tokenize=tokenize,
            lowercase=lowercase,
            ter=ter,
            seed=seed,
            threads=job.threads,
        )
    )
    baseline = next(iter(texts.values()))[0]
    for entry, runs in list(zip(scores["systems"], texts.values(), strict=True))[1:]:
        entry |= asdict(contrast(source, references, baseline, runs[0], tokenize, lowercase))
    return scores
