"""The cost of a step is estimated from its rate and the size of the text that it reads.

The rates were fitted to the steps of examples/ted.yaml and of the demo, on two cores of a
virtual machine. They size cluster jobs and dry runs, and are good to a factor of two or three.
"""

from typing import NamedTuple

from moses_ext.experiment.step import Node

# This is the processor time for a megabyte of text that is decoded once by cube pruning.
DECODING_SECONDS = 65

_START_SECONDS = 1
_START_MB = 150
_SERIAL_SHARE = 0.1  # The share of a parallel step that stays on one core.
_MEGABYTE = 2**20


class Cost(NamedTuple):
    """A cost is in seconds on the clock, and in bytes of memory and disk."""

    seconds: float
    memory: float
    disk: float


def threads_of(node: Node, threads: int) -> int:
    """Return how many of the threads the step can use."""
    return threads if node.step.cost.parallel or node.extra_seconds else 1


def estimate(node: Node, threads: int) -> Cost:
    """Return the cost of a step on that many threads."""
    rate = node.step.cost
    cpu_seconds = rate.fixed_seconds + rate.cpu_seconds * node.megabytes + node.extra_seconds
    seconds = cpu_seconds * (_SERIAL_SHARE + (1 - _SERIAL_SHARE) / threads_of(node, threads))
    memory = (_START_MB + rate.fixed_memory_mb + rate.memory_mb * node.megabytes) * _MEGABYTE
    arguments = getattr(node.step, "options", node.step)
    memory_limit = getattr(arguments, "memory", None) or memory
    disk = rate.disk_mb * node.megabytes * _MEGABYTE
    return Cost(_START_SECONDS + seconds, min(memory, memory_limit), disk)
