"""Each Python process of ours calls this first, before it imports anything slow."""

import atexit
import gc
import os

# At Python's default of 700, collections take a fifth of the time of importing.
_NEW_OBJECTS_BEFORE_COLLECTING = 1_000_000


def prepare_process() -> None:
    """Set what a library must not set for its caller: garbage collection and BLAS's threads."""
    gc.set_threshold(_NEW_OBJECTS_BEFORE_COLLECTING)
    atexit.register(gc.freeze)  # Otherwise Python searches all objects for cycles as it ends.
    # Idle BLAS threads would spin, and busy ones change the order of sums.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
