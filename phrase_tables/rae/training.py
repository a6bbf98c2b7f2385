"""Training is minibatch gradient descent, with the aids of Koch 2015, 6.1.4 and 6.1.5.3."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from moses_base.errors import InputError, MosesExtError, PathArg
from moses_base.progress import log
from phrase_tables.rae.codebook import CodeBook, Vectors
from phrase_tables.rae.gradient import (
    Gradient,
    Noise,
    reconstruction_error,
    reconstruction_gradient,
)
from phrase_tables.rae.model import Rae, Sentence, save_rae
from phrase_tables.rae.network import Weights, new_network
from phrase_tables.rae.settings import TrainingSettings

_SHARD = 64  # Sentences for one thread. Fixed, so that sums repeat at any thread count.
_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 500
_RATE_RANGE = (0.01, 3.0)  # How far adaptation may take the rate, as shares of its start.


def _dot(one: Sequence[Vectors], other: Sequence[Vectors]) -> float:
    return sum(float(np.vdot(a, b)) for a, b in zip(one, other, strict=True))


def _diverged(step: int) -> MosesExtError:
    return MosesExtError(
        f"the RAE's loss is not a number at step {step}; lower --learning-rate, or set --clip"
    )


class Descent:
    """A descent turns gradients into new weights."""

    def __init__(self, weights: Weights, settings: TrainingSettings) -> None:
        self.weights = weights
        self.rate = settings.learning_rate
        self._settings = settings
        self._direction = [np.zeros_like(array) for array in weights]
        # Equation 6.63. By 6.62, the error signal's variance is 1/d in both layers.
        fan_ins = [len(weights.encoder)] * 2 + [len(weights.decoder)] * 2
        root = math.sqrt(len(weights.decoder))
        self._factors = [root / fan_in if settings.local_rates else 1 for fan_in in fan_ins]

    def step(self, gradient: Sequence[Vectors]) -> None:
        """Make one update. Biases have no weight decay."""
        settings = self._settings
        decays = (settings.l2, 0, settings.l2, 0)
        parts = [g + decay * w for g, decay, w in zip(gradient, decays, self.weights, strict=True)]
        length = math.sqrt(_dot(parts, parts))
        if length == 0:
            return
        limit = settings.clip or (1 if settings.normalise_gradient else math.inf)
        scale = limit / length if settings.normalise_gradient or length > limit else 1

        if before := math.sqrt(_dot(self._direction, self._direction)):
            cosine = _dot(parts, self._direction) / (length * before)  # Equations 6.69 and 6.70.
            share = self.rate / (settings.learning_rate or 1) + settings.adaptation * cosine
            self.rate = settings.learning_rate * min(max(share, _RATE_RANGE[0]), _RATE_RANGE[1])
        self._direction = [
            scale * part + settings.momentum * old  # Equation 6.68.
            for part, old in zip(parts, self._direction, strict=True)
        ]
        moves = zip(self.weights, self._factors, self._direction, strict=True)
        self.weights = Weights(*(w - self.rate * factor * move for w, factor, move in moves))


def _mask(shape: tuple[int, int], share: float, chance: np.random.Generator) -> Vectors | None:
    """Return factors that zero a share of the components and enlarge the rest, keeping the mean."""
    if share == 0:
        return None
    return (chance.random(shape, np.float32) >= share) / np.float32(1 - share)


def _shards(sentences: Sequence[Sentence]) -> list[Sequence[Sentence]]:
    return [sentences[i : i + _SHARD] for i in range(0, len(sentences), _SHARD)]


def batch_gradient(
    rae: Rae,
    batch: Sequence[Sentence],
    settings: TrainingSettings,
    chance: np.random.Generator,
    pool: Executor,
) -> tuple[float, list[Vectors]]:
    """Return the mean error of a reconstructed vector, and its gradient."""

    def of_shard(shard: Sequence[Sentence], own_chance: np.random.Generator) -> Gradient:
        forest, nodes = rae.encode(shard)
        leaves = nodes[: forest.leaf_count]
        noise = Noise(
            _mask((len(leaves), leaves.shape[1]), settings.input_dropping, own_chance),
            _mask((len(forest.children), leaves.shape[1]), settings.dropout, own_chance),
        )
        return reconstruction_gradient(rae.network, forest, leaves, noise)

    shards = _shards(batch)
    errors, terms, weights, _ = zip(
        *pool.map(of_shard, shards, chance.spawn(len(shards))), strict=True
    )
    total = sum(terms)
    return sum(errors) / total, [
        np.sum(parts, axis=0) / total for parts in zip(*weights, strict=True)
    ]


def mean_error(rae: Rae, sentences: Sequence[Sentence]) -> float:
    """Return the mean squared error of a reconstructed vector."""
    sums = [
        reconstruction_error(rae.network, forest, nodes[: forest.leaf_count])
        for forest, nodes in map(rae.encode, _shards(sentences))
    ]
    return sum(error for error, _ in sums) / sum(terms for _, terms in sums)


def _batches(
    sentences: Sequence[Sentence], settings: TrainingSettings, chance: np.random.Generator
) -> Iterator[list[Sentence]]:
    for _ in range(settings.epochs):
        order = chance.permutation(len(sentences))
        for start in range(0, len(order), settings.batch_size):
            yield [sentences[i] for i in order[start : start + settings.batch_size]]


def train_network(
    code_book: CodeBook,
    sentences: Sequence[Sentence],
    settings: TrainingSettings,
    *,
    seed: int = 1,
    checkpoint: PathArg | None = None,
    threads: int = 1,
) -> Rae:
    """Return the RAE with the least held-out error. Each new best one is saved to `checkpoint`."""
    if len(sentences) < 2:
        raise InputError(
            f"training needs two sentences of 2 to {settings.max_length} words; "
            "give more text, or raise --max-length"
        )
    chance = np.random.default_rng(seed)
    shuffled = [sentences[i] for i in chance.permutation(len(sentences))]
    cut = min(math.ceil(_HELD_OUT_SHARE * len(shuffled)), _MOST_HELD_OUT)
    held_out, training = shuffled[:cut], shuffled[cut:]
    last_step = settings.epochs * math.ceil(len(training) / settings.batch_size)

    rae = best = Rae(code_book, new_network(code_book.vectors.shape[1], settings, chance))
    descent = Descent(rae.network.weights, settings)
    losses: list[float] = []
    looks: list[float] = []
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool, np.errstate(all="ignore"):
        for step, batch in enumerate(_batches(training, settings, chance), 1):
            loss, gradient = batch_gradient(rae, batch, settings, chance, pool)
            if not math.isfinite(loss + _dot(gradient, gradient)):
                raise _diverged(step)
            losses.append(loss)
            descent.step(gradient)
            rae = Rae(code_book, rae.network.with_weights(descent.weights))
            if step % settings.check_every and step < last_step:
                continue
            looks.append(mean_error(rae, held_out))
            if not math.isfinite(looks[-1]):
                raise _diverged(step)
            message = "RAE step %d of %d: loss %.4g, held out %.4g, rate %.3g"
            log.info(message, step, last_step, np.mean(losses), looks[-1], descent.rate)
            losses.clear()
            since_best = len(looks) - 1 - int(np.argmin(looks))
            if since_best == 0:
                best = rae
                if checkpoint is not None:
                    save_rae(checkpoint, best)
            elif since_best >= settings.patience and len(looks) >= settings.min_checks:
                log.info("stopping early: the held-out loss no longer falls")
                break
    return best
