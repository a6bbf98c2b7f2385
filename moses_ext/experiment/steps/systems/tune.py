"""This step tunes a system with one seed."""

from collections.abc import Sequence
from dataclasses import dataclass

from moses_ext.decoder.backends.backend import Backend
from moses_ext.decoder.ini.ini import read_ini
from moses_ext.experiment.step import File, Job, Keyed, Rate, Step
from moses_ext.experiment.steps.systems._ini import INI, write_ini


@dataclass(frozen=True, kw_only=True)
class Tune(Step):
    """A stopped step resumes from its last round."""

    ACTION = "systems.tune"
    COST = Rate(cpu_seconds=0.3, memory_mb=22, parallel=True)
    OUTPUTS = (INI,)

    ini: File
    source: File
    references: Sequence[File]
    backend: Keyed[Backend]
    mert_moses: File | None
    seed: int
    optimizer: str
    rounds: int
    n_best: int
    restarts: int
    fixed: Sequence[str]

    def run(self, job: Job) -> object:
        from moses_ext.systems.tune import tune

        tuned = tune(
            self.ini,
            self.source,
            self.references,
            job / INI,
            optimizer=self.optimizer,
            rounds=self.rounds,
            n_best=self.n_best,
            restarts=self.restarts,
            fixed=self.fixed,
            mert_moses=self.mert_moses,
            backend=self.backend.value,
            seed=self.seed,
            threads=job.threads,
        )
        write_ini(job, tuned.applied_to(read_ini(self.ini)))
        return tuned


STEP = Tune
