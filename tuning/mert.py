"""Minimum error rate training (Och 2003), with restarts and random directions (Cer et al. 2008)."""

import numpy as np

from tuning.pool import Task, Vector

# Most restarts show after one turn through the axes that they lead nowhere, so only this share
# climbs to its top. The best of those go on along random directions, which lead off ridges.
_PROMISING_SHARE = 0.25
_FINALISTS = 2
_MAX_TURNS = 50


def _starts(task: Task) -> Vector:
    """The current weights, then points anywhere and points near them, in turn."""
    current = task.normalised(task.weights)
    size = np.abs(current[task.free]).mean() or 1.0
    starts = [current]
    for restart in range(task.restarts):
        noise = size * task.random.uniform(-1, 1, len(current))
        start = current + noise if restart % 2 else 2 * noise
        starts.append(task.normalised(np.where(task.free, start, current)))
    return np.array(starts)


def mert(task: Task) -> Vector:
    """The best weights that exact line searches reach from any start."""
    lists = task.lists()

    def climb(starts: Vector, directions: Vector, turns: int = _MAX_TURNS) -> Vector:
        scaled = bool(task.free.all())
        ends = lists.climb(starts.tolist(), directions.tolist(), scaled, turns, task.threads)
        return np.array(sorted(ends, key=lambda end: -lists.evaluate(end)))

    axes = np.eye(len(task.weights))[task.free]
    promising = climb(_starts(task), axes, turns=1)[: 1 + int(_PROMISING_SHARE * task.restarts)]
    ends = climb(promising, axes)
    slanted = task.random.normal(size=axes.shape) * task.free
    slanted /= np.abs(slanted).sum(axis=1, keepdims=True)
    best: Vector = climb(ends[:_FINALISTS], np.vstack([slanted, axes]))[0]
    return best
