"""The regressions of `expectation` assume these priors until held-out text says otherwise."""

from typing import NamedTuple

import numpy as np

from moses_ext.selection.corpus import Floats, Integers, Singles

# In-domain counts of 0, 1, 2 to 4, 5 to 19, and more each have a regression of their own.
_BAND_STARTS = (1, 2, 5, 20)
BANDS = range(len(_BAND_STARTS) + 1)

STIFFNESS = 10.0

# By band, how far the n-gram's own in-domain rate is trusted. The pool gets the rest.
_TRUST = (0, 0.4, 0.5, 0.6, 0.8)


class PoolPriors(NamedTuple):
    """These weigh what the pool says of an n-gram itself."""

    relevant_rate: float
    related_rate: float = 0
    plain_rate: float = 0
    log_relevant_count: float = 0
    is_singleton: float = 0


class PartPriors(NamedTuple):
    """These weigh a part's share in the candidates, and its expected rate in the domain."""

    share: float
    rate: float


_POOL = {
    1: PoolPriors(relevant_rate=1),
    2: PoolPriors(relevant_rate=0.3, plain_rate=0.6, is_singleton=-0.3),
    3: PoolPriors(relevant_rate=0.15, plain_rate=0.6, is_singleton=-0.3),
    4: PoolPriors(relevant_rate=0.1, plain_rate=0.5, is_singleton=-0.3),
}

# The prefix and the suffix of an n-gram carry over how much commoner they are in the domain. Its
# middle is in both of them, so its priors have the opposite signs.
_PREFIX_OR_SUFFIX = {
    2: PartPriors(share=-0.6, rate=0.7),
    3: PartPriors(share=-0.4, rate=0.8),
    4: PartPriors(share=-0.25, rate=0.8),
}
_MIDDLE = {3: PartPriors(share=0.35, rate=-0.8), 4: PartPriors(share=0.1, rate=-0.65)}


def band(in_domain_counts: Singles) -> Integers:
    """Return the number of the regression that serves each n-gram."""
    return np.searchsorted(_BAND_STARTS, in_domain_counts, "right")


def coefficients(order: int, band: int, features: int) -> Floats:
    """Return the priors in the order of the features. Those not listed above start at 0."""
    trust = _TRUST[band]
    prefix = suffix = _PREFIX_OR_SUFFIX.get(order, ())
    from_pool = (*_POOL[order], *prefix, *suffix, *_MIDDLE.get(order, ()))
    intercept = 0
    known = [intercept, trust, *((1 - trust) * value for value in from_pool)]
    return np.pad(np.array(known, np.float64), (0, features - len(known)))
