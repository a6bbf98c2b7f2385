"""This step selects lines from the pool, or pairs if the pool's source side is given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from moses_base.registry import Registry
from moses_ext.experiment.step import Job, Rate, Step, job_settings
from moses_ext.selection.methods import METHODS
from moses_ext.selection.settings import SelectSettings

SOURCE_SIDE = "selected.source"
ALWAYS_HASHED = ("method", "units", "exclude", "seed")


@dataclass(frozen=True, kw_only=True)
class Select(Step):
    """The settings' own outputs are ignored."""

    ACTION = "selection.select"
    COST = Rate(cpu_seconds=0.12, memory_mb=4, disk_mb=0.1, parallel=True)
    OUTPUTS = ("selected",)

    settings: SelectSettings = job_settings(always=ALWAYS_HASHED)

    def plugins(self) -> Sequence[tuple[Registry[Any], str]]:
        return [(METHODS, self.settings.method_name)]

    def run(self, job: Job) -> object:
        from moses_ext.selection.select import run_selection

        source_side = job / SOURCE_SIDE if self.settings.pool_source else None
        return run_selection(
            replace(
                self.settings,
                output=job / "selected",
                output_source=source_side,
                threads=job.threads,
            )
        )


STEP = Select
