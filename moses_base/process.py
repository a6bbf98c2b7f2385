"""Each Python process of ours calls this first, before it imports anything slow."""

import atexit
import gc
import os

# At Python's default of 700, collections take a fifth of the time of importing.
_NEW_OBJECTS_BEFORE_COLLECTING = 1_000_000
# Once glibc has freed a block, it keeps the pages of smaller ones for later use. Otherwise a loop
# over arrays of a megabyte has the kernel clear new pages for each, in a tenth of its time.
_LARGEST_KEPT_BLOCK_BYTES = 16 << 20


def prepare_process() -> None:
    """Set what a library must not set for its caller: memory and BLAS's threads."""
    bytes(_LARGEST_KEPT_BLOCK_BYTES)
    gc.set_threshold(_NEW_OBJECTS_BEFORE_COLLECTING)
    atexit.register(gc.freeze)  # Otherwise Python searches all objects for cycles as it ends.
    # Idle BLAS threads would spin, and busy ones change the order of sums.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
