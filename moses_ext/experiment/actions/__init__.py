"""What steps do. Each action calls the function that the command of the same job calls.

An action takes the step's `Job` and the planned arguments, writes into the job's folder, and
returns its result as JSON data, or None.
"""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Job:
    """Where a step runs, and on how many threads."""

    folder: Path
    threads: int

    def __truediv__(self, name: str) -> Path:
        return self.folder / name
