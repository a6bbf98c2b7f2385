"""These functions serve all the parts that make language models."""

from collections.abc import Sequence
from pathlib import Path

from moses_base.errors import PathArg
from moses_ext.adaptation.draft import Task
from moses_ext.decoder.ini.ini import Ini
from moses_ext.lm.binarize import binarize_lm
from moses_ext.lm.estimate import train_lm
from moses_ext.systems.adapt import word_lms

ORDER = 4

_VOCABULARY_SIZE = 300_000  # Small models give an unknown word as little as large ones do.
_USUAL_WEIGHT = 0.5


def trained_lm(
    task: Task, name: str, texts: Sequence[PathArg], prune: Sequence[int] = (), order: int = ORDER
) -> Path:
    """Train an ARPA model in the task's folder."""
    model = task.folder / f"{name}.arpa"
    train_lm(
        texts, model, order=order, vocab_pad=_VOCABULARY_SIZE, prune=prune, threads=task.threads
    )
    return model


def binarised(model: Path) -> Path:
    """Replace an ARPA file by a KenLM binary, which loads at once."""
    binary = model.with_suffix(".blm")
    binarize_lm(model, binary)
    model.unlink()
    return binary


def lm_weight(system: Ini) -> float:
    """Return the summed weight of the system's language models over words."""
    return sum(system.weights[feature.name][0] for feature in word_lms(system)) or _USUAL_WEIGHT


def with_lm_share(system: Ini, model: Path, share: float) -> Ini:
    """Add a language model, which takes this share of the weight of those before it."""
    rows = {feature.name: system.weights[feature.name] for feature in word_lms(system)}
    reduced = {name: [row[0] * (1 - share), *row[1:]] for name, row in rows.items()}
    return system.with_weights(reduced).with_lm(model, share * lm_weight(system))
