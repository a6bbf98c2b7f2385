"""Pairwise ranking optimisation (Hopkins and May 2011), with their sampling settings."""

from itertools import pairwise

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from tuning.bleu import WIDTH, sentence_bleu
from tuning.pool import Task, Vector

_SAMPLED_PAIRS = 5000
_KEPT_PAIRS = 50
_SMALLEST_DIFFERENCE = 5.0
_L2 = 1.0
# The share of the new weights. The paper's 0.1 needs more rounds than Moses's 25.
_STEP = 0.5


def _differences(task: Task) -> Vector:
    """The features of the better hypothesis less those of the worse, for each sampled pair."""
    pool = task.pool
    gain = sentence_bleu(pool.stats[:, :WIDTH])
    if task.copy_penalty:
        gain -= task.copy_penalty * sentence_bleu(pool.stats[:, WIDTH:])
    rows = []
    for begin, end in pairwise(pool.offsets):
        first, second = task.random.integers(begin, end, (2, _SAMPLED_PAIRS))
        gap = gain[first] - gain[second]
        kept = np.argsort(-np.abs(gap), kind="stable")[:_KEPT_PAIRS]
        kept = kept[np.abs(gap[kept]) >= _SMALLEST_DIFFERENCE]
        difference = pool.features[first[kept]] - pool.features[second[kept]]
        rows.append(np.sign(gap[kept])[:, None] * difference)
    return np.vstack(rows)


def pro(task: Task) -> Vector:
    """Weights of a logistic classifier that tells the better of two hypotheses."""
    differences = _differences(task)
    current = task.normalised(task.weights)
    if not len(differences):
        return current
    # einsum adds in a fixed order, which a threaded BLAS does not.
    fixed = np.einsum("pd,d->p", differences, np.where(task.free, 0, current))
    free = differences[:, task.free]

    def loss(weights: Vector) -> tuple[float, Vector]:
        margins = fixed + np.einsum("pd,d->p", free, weights)
        value = np.logaddexp(0, -margins).sum() + _L2 / 2 * (weights**2).sum()
        return value, _L2 * weights - np.einsum("p,pd->d", expit(-margins), free)

    fitted = current.copy()
    fitted[task.free] = minimize(loss, current[task.free], jac=True, method="L-BFGS-B").x
    return current + _STEP * (task.normalised(fitted) - current)
