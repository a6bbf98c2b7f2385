"""This part trains a neural language model, with which the finished system reranks."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from moses_base.reader import read_lines
from moses_base.writer import write_lines
from moses_ext.adaptation.draft import Draft, NotApplicable, Part, Task
from moses_ext.lm.neural import require_torch
from moses_ext.lm.neural.settings import NeuralLmSettings

_MOST_GENERAL_WORDS = 4_000_000
_MOST_DOMAIN_WORDS = 1_500_000
_DOMAIN_PASSES = 2


def _first_words(text: Path, limit: int) -> Iterator[str]:
    for line in read_lines(text):
        yield line
        limit -= line.count(" ") + 1
        if limit <= 0:
            return


def run(task: Task, draft: Draft) -> tuple[Draft, str]:
    """Train on the widest selection, then on the best one, and last on the in-domain text."""
    from moses_ext.lm.neural.training import train_neural_lm

    texts = draft.materials
    if not texts.tuning:
        raise NotApplicable("Without a tuning set, nothing could weigh the model.")
    general, domain, model = (task.folder / name for name in ("general", "domain", "neural.npz"))
    widest = max(texts.selections, key=lambda text: text.stat().st_size, default=texts.pool)
    write_lines(general, _first_words(widest or texts.in_domain, _MOST_GENERAL_WORDS))
    limit = _MOST_DOMAIN_WORDS // _DOMAIN_PASSES
    write_lines(domain, (line for text in texts.domain_texts for line in _first_words(text, limit)))
    stages = [general, *[domain] * _DOMAIN_PASSES, texts.in_domain]
    seed = task.settings.seed
    trained = train_neural_lm(
        NeuralLmSettings(stages, model, dev=texts.held_out, seed=seed, threads=task.threads)
    )
    return draft._replace(materials=replace(texts, neural_lm=model)), (
        f"A neural model is trained on {trained.words:,} words. Its perplexity on the held-out "
        f"text is {trained.perplexity:.0f}."
    )


PART = Part(run, check=require_torch)
