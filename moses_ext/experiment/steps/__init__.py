"""Each module in these folders holds one step as `STEP`; `models/lm.py` is the action `models.lm`.

A step imports the heavy modules that it needs when it runs, so that planning stays quick.
"""

import pkgutil
from pathlib import Path

from moses_base.registry import Registry
from moses_ext.experiment.step import Step

_ACTIONS = [
    f"{folder.name}.{module.name}"
    for folder in pkgutil.iter_modules(__path__)
    for module in pkgutil.iter_modules([str(Path(__path__[0], folder.name))])
    if not module.name.startswith("_")
]

STEPS: Registry[type[Step]] = Registry(
    "moses_ext.steps",
    "step",
    "moses_ext.experiment.step:Step",
    {action: f"{__name__}.{action}:STEP" for action in _ACTIONS},
)
