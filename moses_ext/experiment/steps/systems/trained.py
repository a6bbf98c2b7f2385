"""This step puts the base system together from our own models."""

from dataclasses import dataclass

from moses_ext.decoder.ini.ini import standard_ini
from moses_ext.experiment.step import File, Job, Rate, Step, unhashed
from moses_ext.experiment.steps.systems._ini import INI, write_ini


@dataclass(frozen=True, kw_only=True)
class TrainedSystem(Step):
    """An index saves each later step the reading of the tables."""

    ACTION = "systems.trained"
    COST = Rate(cpu_seconds=0.3, memory_mb=6, disk_mb=25, parallel=True)
    OUTPUTS = (INI,)

    phrase_table: File
    reordering_table: File
    lm: File
    index: bool = unhashed(False)

    def run(self, job: Job) -> None:
        from moses_ext.decoder.models import index_system

        ini = standard_ini(self.phrase_table, [self.lm], self.reordering_table)
        if self.index:
            index_system(ini, job.threads)
        write_ini(job, ini)


STEP = TrainedSystem
