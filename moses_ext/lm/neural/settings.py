"""These are the settings of training a neural language model."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from moses_base.errors import PathArg
from moses_base.settings import (
    Settings,
    input_file,
    output_file,
    seed_setting,
    setting,
    threads_setting,
)


@dataclass(frozen=True)
class NeuralLmSettings(Settings):
    """These are the files and options of one training run."""

    texts: Sequence[PathArg] = input_file(
        "Tokenised texts, each read once in this order; name the one closest to the domain last.",
        text=True,
        positional=True,
    )
    output: PathArg = output_file("The model to write.", metavar="MODEL.npz")
    _: KW_ONLY
    dev: PathArg | None = input_file("Held-out text, for the perplexity.", None, text=True)
    width: int = setting(256, "The size of the recurrent state.", low=16, high=4096)
    seed: int = seed_setting()
    threads: int | None = threads_setting()
