"""Steps and the methods that they run state their cost, which sizes cluster jobs and dry runs."""

from typing import NamedTuple


class Rate(NamedTuple):
    """A rate is what a job costs for each megabyte of the text that it reads."""

    cpu_seconds: float = 0.01
    memory_mb: float = 0
    disk_mb: float = 0
    parallel: bool = False  # Whether it can use several threads.
    # A model of a given size costs these, however little text there is.
    fixed_seconds: float = 0
    fixed_memory_mb: float = 0
