"""These word vectors come from the ranking loss of Collobert and Weston (2008).

A small network must score a real window of words higher than the same window with a random word
in its middle.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

from moses_base.workers import batches

Floats = NDArray[np.float32]
Windows = NDArray[np.intp]

_REACH = 2  # A window has this many words on each side of its middle.
_HIDDEN = 64
_BATCH = 512
_LINES_SHUFFLED = 50_000
_WORD_RATE, _NETWORK_RATE = 0.1, 0.02


def _batches(
    lines: Iterable[str], rows: dict[str, int], chance: np.random.Generator
) -> Iterator[Windows]:
    """Yield windows around the known words. One further row stands for all else."""
    other = len(rows)
    for chunk in batches(lines, _LINES_SHUFFLED):
        gap = [other] * _REACH
        ids = [
            row for line in chunk for row in (*gap, *(rows.get(w, other) for w in line.split(" ")))
        ]
        windows = sliding_window_view(np.array(ids + gap), 2 * _REACH + 1)
        windows = chance.permutation(windows[windows[:, _REACH] != other])
        yield from (windows[start : start + _BATCH] for start in range(0, len(windows), _BATCH))


def _gradients(
    vectors: Floats, layer: Floats, output: Floats, real: Windows, false: Windows
) -> tuple[Windows, Floats, Floats, Floats]:
    """Return the rows that the hinge loss touches, and its gradient for those and the network."""
    windows = np.concatenate([real, false])
    inputs = vectors[windows].reshape(len(windows), -1)
    hidden = np.tanh(inputs @ layer)
    real_scores, false_scores = (hidden @ output).reshape(2, -1)
    is_too_close = (real_scores < false_scores + 1).astype(np.float32)
    signs = np.concatenate([-is_too_close, is_too_close])
    signal = signs[:, None] * output * (1 - hidden**2)
    of_places = (signal @ layer.T).reshape(windows.size, -1)
    rows, places = np.unique(windows.ravel(), return_inverse=True)
    summing = sparse.csr_array((np.ones(len(places), np.float32), (places, np.arange(len(places)))))
    return rows, summing @ of_places, inputs.T @ signal, signs @ hidden


def ranking_vectors(
    lines: Callable[[], Iterable[str]], counts: dict[str, int], size: int, epochs: int, seed: int
) -> Floats:
    """Return a vector for each counted word, trained with Adagrad."""
    chance = np.random.default_rng(seed)
    rows = {word: row for row, word in enumerate(counts)}
    inputs = (2 * _REACH + 1) * size
    vectors, layer, output = (
        chance.normal(0, spread, shape).astype(np.float32)
        for spread, shape in (
            (0.01, (len(rows) + 1, size)),
            (inputs**-0.5, (inputs, _HIDDEN)),
            (_HIDDEN**-0.5, (_HIDDEN,)),
        )
    )
    word_squares = np.full((len(vectors), 1), 1e-6, np.float32)
    squares = [np.full_like(array, 1e-6) for array in (layer, output)]
    # False words are drawn as in word2vec, so that frequency alone cannot tell them apart.
    shares = np.cumsum(np.array(list(counts.values())) ** 0.75)
    with threadpool_limits(1):
        for real in (batch for _ in range(epochs) for batch in _batches(lines(), rows, chance)):
            false = real.copy()
            false[:, _REACH] = np.searchsorted(shares, chance.random(len(real)) * shares[-1])
            touched, of_words, *of_network = _gradients(vectors, layer, output, real, false)
            word_squares[touched] += (of_words**2).mean(axis=1, keepdims=True)
            vectors[touched] -= _WORD_RATE * of_words / np.sqrt(word_squares[touched])
            for array, part, square in zip((layer, output), of_network, squares, strict=True):
                square += part**2
                array -= _NETWORK_RATE * part / np.sqrt(square)
    return vectors[:-1]
