"""What the regressions of `expectation` assume until held-out text says otherwise."""

import numpy as np

from moses_ext.selection.corpus import Floats, Integers, Singles

# In-domain counts of 0, 1, 2 to 4, 5 to 19, and more each have a regression of their own.
_BAND_STARTS = (1, 2, 5, 20)
BANDS = range(len(_BAND_STARTS) + 1)

STIFFNESS = 10.0

# By band, how far the n-gram's own in-domain rate is trusted. The pool gets the rest.
_TRUST = (0, 0.4, 0.5, 0.6, 0.8)

# For an n-gram's relevant, related and plain rates, log(1 + relevant count), and being a singleton.
_POOL = {
    1: (1, 0, 0, 0, 0),
    2: (0.3, 0, 0.6, 0, -0.3),
    3: (0.15, 0, 0.6, 0, -0.3),
    4: (0.1, 0, 0.5, 0, -0.3),
}

# For the share in the candidates and the expected rate of its prefix, suffix and middle. These
# carry over how much commoner the parts are in the domain, without counting the middle twice.
_PARTS = {
    1: (),
    2: (-0.6, 0.7, -0.6, 0.7),
    3: (-0.4, 0.8, -0.4, 0.8, 0.35, -0.8),
    4: (-0.25, 0.8, -0.25, 0.8, 0.1, -0.65),
}


def band(in_domain_counts: Singles) -> Integers:
    """Which regression serves each n-gram."""
    return np.searchsorted(_BAND_STARTS, in_domain_counts, "right")


def coefficients(order: int, band: int, features: int) -> Floats:
    """In the order of the features. Those that are not listed above start at 0."""
    trust = _TRUST[band]
    known = [0, trust, *((1 - trust) * value for value in _POOL[order] + _PARTS[order])]
    return np.pad(np.array(known, np.float64), (0, features - len(known)))
