"""These functions compare lines with the in-domain text in a vector space."""

from collections.abc import Callable, Iterable

import numpy as np

from moses_base.threads import ordered_map
from moses_ext.selection.corpus import Corpus, Floats

_TINY = 1e-12


def unit(vectors: Floats) -> Floats:
    """Return the rows scaled to length 1. Zeros stay zeros."""
    norms: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(norms, _TINY)


def centred_cosines(
    embed: Callable[[Corpus], Floats],
    inside: Corpus,
    general: Corpus,
    parts: Iterable[Corpus],
    threads: int,
) -> Floats:
    """Return the cosine of each line of `parts` with the mean of `inside`.

    The space is centred on `general`, since what all lines share says nothing about a domain.
    """
    centre = embed(general).mean(axis=0)
    query = unit(embed(inside).mean(axis=0) - centre)
    cosines = ordered_map(
        lambda part: (unit(embed(part) - centre) * query).sum(axis=1), parts, threads
    )
    return np.concatenate(list(cosines))
