"""This module trains the RAE classifier by L-BFGS."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from moses_base.errors import PathArg
from moses_base.progress import log
from moses_base.threads import ordered_map
from phrase_tables.rae.codebook import CodeBook, Vectors, train_code_book
from phrase_tables.rae.model import Rae
from phrase_tables.rae.network import new_network
from phrase_tables.rae.settings import CodeBookSettings, TrainingSettings
from phrase_tables.rae.texts import open_texts
from phrase_tables.reordering.accuracy import measure
from phrase_tables.reordering.examples import Examples
from phrase_tables.reordering.model import Neural
from phrase_tables.reordering.objective import Objective
from phrase_tables.reordering.settings import ReorderingSettings

# Each has its usual value and its range; see objective.py.
RANGES = {
    "alpha": (0.15, 0.04, 0.4),
    "lambda_words": (30.0, 15.0, 120.0),
    "lambda_reconstruction": (10.0, 2.0, 50.0),
    "lambda_reordering": (30.0, 8.0, 100.0),
}
_WINDOW = 2  # Near neighbours tell of a word's syntax, far ones of its topic.
_CHECK_EVERY, _PATIENCE = 10, 2
_WEIGHT_STEP = 3  # This is the scale of every parameter but the words and the bias.
_PENALTY_CURVATURE = 20  # A word's penalty counts this many times as much as its frequency.


def _code_book(files: Sequence[PathArg], dimension: int, seed: int) -> CodeBook:
    settings = CodeBookSettings(dimension=dimension, min_count=2, unknown="tag", scaling="none")
    with open_texts(files) as texts:
        book = train_code_book(texts, settings, seed, window=_WINDOW)
    centred = book.vectors - book.vectors.mean(axis=0)
    # Words get the length of the vectors of phrases, because the softmax takes both.
    return CodeBook(book.words, centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12))


def untrained(
    texts: Sequence[Sequence[PathArg]], settings: ReorderingSettings, seed: int, threads: int
) -> Neural:
    """Return a model with skip-gram vectors of each language's texts, and random weights."""
    size, chance = settings.dimension, np.random.default_rng(seed)
    books = list(ordered_map(lambda files: _code_book(files, size, seed), texts, threads))
    shape = TrainingSettings(variant="standard", activation=settings.activation)
    raes = tuple(Rae(book, new_network(size, shape, chance)) for book in books)
    return Neural(raes, np.zeros((2, 2, size), np.float32), 0.0, tuple(b.vectors for b in books))


def _steps(objective: Objective, examples: int) -> Vectors:
    """Return a scale for each parameter that evens out J's curvature, which a word's count sets."""
    steps = np.full_like(objective.start, _WEIGHT_STEP)
    views, penalty = objective.views(steps), objective.views(objective.penalty)
    for words, counts, held in zip(views.words, objective.counts, penalty.words, strict=True):
        words[:] = 1 / np.sqrt(counts[:, None] / examples + _PENALTY_CURVATURE * held)
    views.bias[:] = 1
    return steps


@dataclass(frozen=True)
class NeuralTrainer:
    """A trainer goes on from `start`, and returns the model that did best on `held_out`."""

    start: Neural
    held_out: Examples
    iterations: int

    def __call__(self, examples: Examples, chosen: Mapping[str, float], threads: int) -> Neural:
        objective = Objective(self.start, examples, chosen, threads)
        steps = _steps(objective, len(examples))
        point = objective.start / steps
        best, lowest, done, idle = self.start, math.inf, 0, 0

        def scaled(at: Vectors) -> tuple[float, Vectors]:
            loss, gradient = objective(steps * at)
            return loss, steps * gradient

        def check(at: Vectors) -> None:
            nonlocal best, lowest, idle
            model = objective.classifier(steps * at)
            found = measure(model.native(), self.held_out)
            log.info(
                "iteration %d: held-out loss %.4f, accuracy %.2f%%",
                done,
                found.cross_entropy,
                found.accuracy,
            )
            idle += 1
            if found.cross_entropy < lowest:
                best, lowest, idle = model, found.cross_entropy, 0

        def watch(at: Vectors) -> None:
            nonlocal done
            done += 1
            if done % _CHECK_EVERY == 0:
                check(at)
                if idle == _PATIENCE:
                    raise StopIteration

        # J jumps where a tree changes. If that fails a line search, L-BFGS starts afresh.
        while done < self.iterations and idle < _PATIENCE:
            before = done
            options = {"maxiter": self.iterations - done, "maxls": 5, "ftol": 0, "gtol": 0}
            point = minimize(
                scaled, point, jac=True, method="L-BFGS-B", callback=watch, options=options
            ).x
            if done == before:
                break
        if done == 0 or done % _CHECK_EVERY:
            check(point)
        return best
