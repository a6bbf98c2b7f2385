"""BLEU on tokens, in two halves: counts for each sentence, and the score of any sum of them.

A row of counts holds the matches of orders 1 to 4, their totals, and the lengths of the hypothesis
and of the closest reference. Scores equal sacreBLEU's with `tokenize="none"`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tuning import _native

ORDER = 4
WIDTH = 2 * ORDER + 2


def statistics(
    hypotheses: Sequence[Sequence[str]], references: Sequence[Sequence[str]], threads: int = 1
) -> NDArray[np.int32]:
    """One row for each hypothesis. Both arguments hold a list for each sentence."""
    return _native.statistics(hypotheses, references, threads).reshape(-1, WIDTH)


def bleu(counts: ArrayLike) -> NDArray[np.float64]:
    """The score from 0 to 100 of each row of summed counts."""
    rows = np.asarray(counts, dtype=np.float64)
    matches, totals = rows[..., :ORDER], rows[..., ORDER : 2 * ORDER]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches <= 0, axis=-1))
    precision = np.prod(smoothed / np.maximum(totals, 1), axis=-1) ** (1 / ORDER)
    brevity = np.exp(np.minimum(0, 1 - rows[..., -1] / np.maximum(rows[..., -2], 1)))
    return np.where((matches[..., 0] > 0) & (totals[..., -1] > 0), 100 * precision * brevity, 0.0)


def sentence_bleu(counts: ArrayLike) -> NDArray[np.float64]:
    """BLEU+1 (Lin and Och 2004) of each row, from 0 to 100.

    The reference length grows by one too, or short sentences would win (Nakov et al. 2012).
    """
    return bleu(np.asarray(counts) + np.array([0, 1, 1, 1, 0, 1, 1, 1, 0, 1]))
