"""These functions serve all the parts that make language models."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from moses_base.errors import PathArg
from moses_base.reader import read_blocks, read_lines
from moses_ext.adaptation.interim import PartJob
from moses_ext.decoder.backends.lm_index import language_models
from moses_ext.decoder.ini.ini import Ini
from moses_ext.lm.binarize import binarize_lm
from moses_ext.lm.estimate import train_lm
from moses_ext.lm.loading import is_binary
from moses_ext.lm.mix import mix_lms, write_mixture

ORDER = 4

_VOCABULARY_SIZE = 300_000  # Small models give an unknown word as little as large ones do.
_LARGE_TEXT_WORDS = 500_000
_LARGE_ARPA_BYTES = 10_000_000


def trained_lm(
    job: PartJob, name: str, texts: Sequence[PathArg], prune: Sequence[int] = (), order: int = ORDER
) -> Path:
    """Train an ARPA model in the job's folder."""
    model = job.folder / f"{name}.arpa"
    train_lm(
        texts,
        model,
        order=order,
        vocab_pad=_VOCABULARY_SIZE,
        prune=prune,
        lmplz=job.options.lmplz,
        memory=job.options.memory,
        threads=job.threads,
    )
    return model


def mixed_lm(
    job: PartJob,
    name: str,
    groups: Sequence[Sequence[Path]],
    fit: Path | list[float],
    order: int = ORDER,
    pruned_from: int = 3,
) -> tuple[Path, list[float]]:
    """Train a model on each group of texts. Return their linear mixture and its weights.

    `fit` is the held-out text that chooses the weights, or else the weights themselves. A large
    text loses the n-grams of `pruned_from` or more words that it has only once.
    """
    if len(groups) == 1:
        return trained_lm(job, name, groups[0], order=order), [1.0]
    prune = (0,) * (pruned_from - 1) + (1,)
    models = [
        trained_lm(job, f"{name}{number}", group, prune if _is_large(group) else (), order)
        for number, group in enumerate(groups)
    ]
    mixed = job.folder / f"{name}.arpa"
    if isinstance(fit, Path):
        weights = mix_lms(models, fit, mixed, threads=job.threads)
    else:
        weights = fit
        write_mixture(models, weights, mixed, job.threads)
    for model in models:
        model.unlink()
    return mixed, weights


def _is_large(texts: Sequence[Path]) -> bool:
    blocks = (block for text in texts for block in read_blocks(text))
    return sum(block.data.count(b" ") + block.lines for block in blocks) > _LARGE_TEXT_WORDS


def first_words(texts: Sequence[Path], limit: int) -> Iterator[str]:
    """Yield the first lines of some texts, until they have this many words."""
    for line in filter(None, chain.from_iterable(map(read_lines, texts))):
        yield line
        limit -= line.count(" ") + 1
        if limit <= 0:
            return


def binarised(model: Path) -> Path:
    """Replace an ARPA file by a KenLM binary, which loads at once."""
    binary = model.with_suffix(".blm")
    binarize_lm(model, binary)
    model.unlink()
    return binary


def with_binary_lms(system: Ini, folder: Path) -> Ini:
    """Return the system with a KenLM binary in place of each large ARPA file."""
    for number, (name, model) in enumerate(language_models(system).items()):
        if model.stat().st_size >= _LARGE_ARPA_BYTES and not is_binary(model):
            binary = folder / f"base{number}.blm"
            binarize_lm(model, binary)
            system = system.with_path(name, "path", binary)
    return system


def with_word_bonus(system: Ini, bonus: float) -> Ini:
    """Return the system with this much more score for each word, through its word penalty."""
    for feature in system.features:
        if feature.kind == "WordPenalty" and feature.name in system.weights:
            (penalty,) = system.weights[feature.name]
            return system.with_weights({feature.name: [penalty - bonus]})
    return system
