"""Each module holds one optimiser, as an `Optimizer` named `OPTIMIZER`."""

from typing import TYPE_CHECKING

from moses_base.registry import Registry

if TYPE_CHECKING:
    from tuning.optimizer import Optimizer

_BUILT_IN = ("mert", "pro", "mira", "expected-bleu", "damped-mert")

OPTIMIZERS: "Registry[Optimizer]" = Registry(
    "moses_ext.optimizers",
    "optimizer",
    "tuning.optimizer:Optimizer",
    {name: f"{__name__}.{name.replace('-', '_')}:OPTIMIZER" for name in _BUILT_IN},
)
