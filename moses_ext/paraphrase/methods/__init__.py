"""Each module holds one way to paraphrase a text, as a `Paraphraser` named `METHOD`."""

from typing import TYPE_CHECKING

from moses_base.registry import Registry

if TYPE_CHECKING:
    from moses_ext.paraphrase.task import Paraphraser

_MODULES = {
    "best": "best",
    "random": "replacement",
    "decode": "decoding",
    "summed": "summed",
    "monte-carlo": "monte_carlo",
    "round-trip": "round_trip",
    "targeted": "targeted",
}

PARAPHRASERS: "Registry[Paraphraser]" = Registry(
    "moses_ext.paraphrasers",
    "paraphraser",
    "moses_ext.paraphrase.task:Paraphraser",
    {name: f"{__name__}.{module}:METHOD" for name, module in _MODULES.items()},
)
