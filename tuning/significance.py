"""These two-sided tests look for a difference in BLEU between two systems on the same sentences.

Each system is an array of counts, runs by sentences by `bleu.WIDTH`, and its score is the mean over
its tuning runs (Clark et al. 2011). The sentence is the unit that is resampled, with all its runs
together, because the runs of one system mostly agree on a sentence.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tuning.bleu import bleu

Counts = NDArray[np.integer]
Floats = NDArray[np.float64]

# Cells of the resampling matrix that are held at once.
_CELLS = 1 << 22
_ENOUGH_SENTENCES = 30


def _batches(samples: int, sentences: int) -> Iterator[int]:
    size = max(1, _CELLS // sentences)
    return (min(size, samples - done) for done in range(0, samples, size))


def _mean_bleu(sums: Floats) -> Floats:
    """Return each sample's mean BLEU over the runs, from an array of runs, samples and counts."""
    return np.asarray(bleu(sums).mean(axis=0))


def _p_value(differences: Floats, observed: Floats) -> float:
    # Ties count, so that identical systems get 1.
    extreme = np.count_nonzero(np.abs(differences) >= np.abs(observed) - 1e-12)
    return float((extreme + 1) / (len(differences) + 1))


def paired_bootstrap(first: Counts, second: Counts, samples: int = 2000, seed: int = 1) -> float:
    """Return the p-value of Koehn's (2004) resampling, shifted to the null hypothesis.

    Resampling underrates chance when the systems differ in few sentences, and sees none in a
    single one. There the result is at least the p-value of approximate randomisation.
    """
    a, b = first.astype(np.float64), second.astype(np.float64)
    sentences = a.shape[1]
    random = np.random.default_rng(seed)
    observed = _mean_bleu(b.sum(axis=1)) - _mean_bleu(a.sum(axis=1))
    differences = []
    for size in _batches(samples, sentences):
        drawn = random.multinomial(sentences, np.full(sentences, 1 / sentences), size).astype(float)
        differences.append(_mean_bleu(drawn @ b) - _mean_bleu(drawn @ a))
    p_value = _p_value(np.concatenate(differences) - observed, observed)
    differing = np.count_nonzero((a.mean(axis=0) != b.mean(axis=0)).any(axis=-1))
    if differing < _ENOUGH_SENTENCES:
        return max(p_value, approximate_randomisation(first, second, samples, seed))
    return p_value


def approximate_randomisation(
    first: Counts, second: Counts, samples: int = 10000, seed: int = 1
) -> float:
    """Return the p-value of Riezler and Maxwell's (2005) test, which trades sentences at random."""
    runs = int(np.lcm(len(first), len(second)))  # Repeating all runs leaves their mean as it is.
    a, b = (np.tile(x, (runs // len(x), 1, 1)).astype(np.float64) for x in (first, second))
    sum_a, sum_b = a.sum(axis=1, keepdims=True), b.sum(axis=1, keepdims=True)
    random = np.random.default_rng(seed)
    differences = []
    for size in _batches(samples, a.shape[1]):
        moved = random.integers(0, 2, (size, a.shape[1])).astype(float) @ (b - a)
        differences.append(_mean_bleu(sum_b - moved) - _mean_bleu(sum_a + moved))
    return _p_value(np.concatenate(differences), _mean_bleu(sum_b) - _mean_bleu(sum_a))
