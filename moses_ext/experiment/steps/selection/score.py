"""This step scores one shard of the pool."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from moses_base.registry import Registry
from moses_ext.experiment.step import Job, Rate, Step, job_settings
from moses_ext.experiment.steps.selection.select import ALWAYS_HASHED
from moses_ext.selection.methods import METHODS
from moses_ext.selection.settings import SelectSettings


@dataclass(frozen=True, kw_only=True)
class ScoreShard(Step):
    """The selection with the same settings then joins the shards' scores."""

    ACTION = "selection.score"
    COST = Rate(cpu_seconds=0.05, memory_mb=3, disk_mb=0.05, parallel=True)
    OUTPUTS = ("scores",)

    settings: SelectSettings = job_settings(always=ALWAYS_HASHED)
    shard: Sequence[int]  # Its number from 0, and the count of shards.

    def plugins(self) -> Sequence[tuple[Registry[Any], str]]:
        return [(METHODS, self.settings.method_name)]

    def run(self, job: Job) -> None:
        from moses_ext.selection.shards import score_shard

        number, count = self.shard
        score_shard(
            replace(self.settings, output=job / "scores", threads=job.threads), (number, count)
        )


STEP = ScoreShard
