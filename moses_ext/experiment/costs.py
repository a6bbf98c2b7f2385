"""Rough costs of steps, from the size of the text that they read.

The rates were fitted to the steps of examples/ted.yaml and of the demo, on two cores of a
virtual machine. They size cluster jobs and dry runs, and are good to a factor of two or three.
"""

from typing import NamedTuple

from moses_ext.experiment.graph import Step


class _Rate(NamedTuple):
    """For each megabyte of text."""

    cpu_seconds: float = 0.01
    memory_mb: float = 0
    disk_mb: float = 0
    parallel: bool = False


_RATES = {
    "text.read": _Rate(0.03, 0, 1),
    "text.truecaser": _Rate(1.8, 3, 0.2, True),
    "text.tokenise": _Rate(1.6, 0, 1.1, True),
    "text.without": _Rate(0.02, 0, 1),
    "text.take": _Rate(0.03, 2, 0.1),
    "text.extract": _Rate(0, 0, 1, True),
    "systems.trained": _Rate(0.3, 6, 25, True),
    "text.join": _Rate(0.01, 0, 1),
    "models.align": _Rate(0.4, 6, 0.4, True),
    "models.align_with": _Rate(0.4, 6, 0.1, True),
    "models.train": _Rate(0.7, 8, 11, True),
    "models.lm": _Rate(0.2, 8, 9, True),
    "models.pivot": _Rate(0.07, 0.5, 0.01, True),
    "models.rae": _Rate(4, 8, 0.05, True),
    "models.reordering": _Rate(0.5, 15, 0.5, True),
    "models.merged": _Rate(0.3, 5, 0.02, True),
    "selection.replace": _Rate(2, 20, 8),
    "selection.reword": _Rate(0.1, 10, 1, True),
    "selection.score": _Rate(0.05, 3, 0.05, True),
    "selection.select": _Rate(0.12, 4, 0.1, True),
    "systems.adapted": _Rate(0.1, 3, 1),
    "systems.check": _Rate(0.02, 2),
    "systems.tune": _Rate(0.3, 22, 0, True),
    "systems.translate": _Rate(0.3, 10, 0, True),
    "evaluation.measure": _Rate(0.1, 6),
    "evaluation.compare": _Rate(40, 20, 1, True),
}
_START_SECONDS = 1
_START_MB = 150
# For each megabyte of text that is decoded once by cube pruning, or taken from PDFs; and for a
# million passes of the RAE classifier over an example.
_EXTRA_CPU_SECONDS = {"decoded": 65, "pdf": 20, "classified": 20}
# The share of a parallel step that stays on one core.
_SERIAL_SHARE = 0.1


class Cost(NamedTuple):
    """Seconds on the clock, and bytes."""

    seconds: float
    memory: float
    disk: float


def threads_of(step: Step, threads: int) -> int:
    """How many of the threads the step can use."""
    parallel = _RATES.get(step.action, _Rate()).parallel or step.sizes.get("pdf")
    return threads if parallel else 1


def estimate(step: Step, threads: int) -> Cost:
    """The cost of a step on that many threads."""
    rate = _RATES.get(step.action, _Rate())
    cpu = rate.cpu_seconds * step.megabytes
    cpu += sum(_EXTRA_CPU_SECONDS[kind] * size for kind, size in step.sizes.items())
    seconds = cpu * (_SERIAL_SHARE + (1 - _SERIAL_SHARE) / threads_of(step, threads))
    memory = (_START_MB + rate.memory_mb * step.megabytes) * 2**20
    limit = step.arguments.get("memory") or memory
    return Cost(_START_SECONDS + seconds, min(memory, limit), rate.disk_mb * step.megabytes * 2**20)
