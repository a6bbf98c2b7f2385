"""This step takes over the lab's own system as the base."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from moses_ext.decoder.ini.ini import read_ini
from moses_ext.experiment.step import File, Job, Step
from moses_ext.experiment.steps.systems._ini import INI, write_ini


@dataclass(frozen=True, kw_only=True)
class ExistingSystem(Step):
    """Its paths stay as they were found from the folder where the run was started."""

    ACTION = "systems.existing"
    OUTPUTS = (INI,)

    ini: File
    arguments: Sequence[Mapping[str, str]]  # Of each feature.
    option_paths: Sequence[str] = ()  # Of sections such as [weight-file], in their order.

    def run(self, job: Job) -> None:
        option_paths = iter(self.option_paths)
        system = read_ini(self.ini).with_option_paths(lambda _: next(option_paths))
        features = zip(system.features, self.arguments, strict=True)
        found = tuple(replace(feature, arguments=given) for feature, given in features)
        write_ini(job, replace(system, features=found))


STEP = ExistingSystem
