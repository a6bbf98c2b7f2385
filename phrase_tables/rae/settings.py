"""The RAE's settings. Each field is also an option of the command line."""

import math
from dataclasses import Field, dataclass, field, fields
from typing import Any, TypeVar

from moses_base.errors import InputError, suggest

Value = TypeVar("Value")


def setting(default: Value, about: str, *allowed: Any) -> Value:
    """`allowed` is the choices of a text, or the least and the greatest value of a number."""
    return field(default=default, metadata={"help": about, "allowed": allowed})


def _check(option: Field[Any], value: Any) -> None:
    allowed = option.metadata["allowed"]
    if option.type is str and value not in allowed:
        raise InputError(f"unknown {option.name} '{value}'; {suggest(str(value), allowed)}")
    if option.type in (int, float) and not allowed[0] <= value <= allowed[1]:
        raise InputError(f"{option.name} must be from {allowed[0]} to {allowed[1]}, not {value}")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A group of settings, checked when it is made."""

    def __post_init__(self) -> None:
        for option in fields(self):
            _check(option, getattr(self, option.name))


@dataclass(frozen=True, kw_only=True)
class CodeBookSettings(Settings):
    """Word vectors. The first five defaults are the choices of Koch 2015, section 3.1.2."""

    dimension: int = setting(100, "of words and phrases", 1, 2000)
    min_count: int = setting(1, "rarer words are unknown", 1, math.inf)
    numbers: str = setting("keep", "`tag` gives all numbers one vector", "keep", "tag")
    unknown: str = setting("zero", "`tag` trains a vector for unknown words", "zero", "tag")
    scaling: str = setting("min-max", "`min-max` maps each dimension to [-1, 1]", "min-max", "none")
    max_words: int = setting(500_000, "only the most frequent words get a vector", 1, math.inf)
    vector_epochs: int = setting(3, "skip-gram's passes; small texts gain from more", 1, 1000)
    vector_workers: int = setting(1, "more are faster, but runs then differ", 1, 1024)


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(Settings):
    """The network and its training (Koch 2015, sections 3.1.2, 6.1.4 and 6.1.5.3)."""

    variant: str = setting("unfolding", "what a node reconstructs", "unfolding", "standard")
    activation: str = setting("identity", "of both layers", "identity", "tanh", "sigmoid")
    linear_decoder: bool = setting(False, "use the activation for encoding only")
    max_length: int = setting(50, "longer sentences are not trained on", 2, 300)
    sentences: int = setting(10_000, "the size of the training sample", 2, math.inf)
    epochs: int = setting(3, "the most passes over the sample", 1, 100_000)
    batch_size: int = setting(128, "sentences for each step; a thread takes 64", 1, 4096)
    learning_rate: float = setting(0.3, "at the start", 0, 1e6)
    momentum: float = setting(0.9, "equation 6.68", 0, 0.999)
    adaptation: float = setting(0.02, "the rate's change, as a share of its start (6.70)", 0, 1)
    local_rates: bool = setting(False, "scale each layer's rate by its fan-in (6.63)")
    clip: float = setting(1.0, "the greatest length of a gradient; 0 for any", 0, 1e6)
    normalise_gradient: bool = setting(False, "give every gradient the length of `clip`")
    l2: float = setting(1e-5, "weight decay (6.66)", 0, 1e6)
    dropout: float = setting(0.0, "the share of a phrase vector set to 0", 0, 0.95)
    input_dropping: float = setting(0.0, "the share of a word vector set to 0", 0, 0.95)
    check_every: int = setting(25, "steps between looks at the held-out loss", 1, math.inf)
    patience: int = setting(3, "stop after this many looks without a gain", 1, math.inf)
    min_checks: int = setting(3, "but not before this many looks", 0, math.inf)


@dataclass(frozen=True, kw_only=True)
class SearchSettings(Settings):
    """Which phrases are compared. The two caps bound time and memory for a pool of any size."""

    max_phrases: int = setting(100_000, "the most frequent phrases are candidates", 2, math.inf)
    max_sources: int = setting(20_000, "the most frequent phrases get entries", 1, math.inf)
    max_phrase_length: int = setting(4, "in words", 1, 50)
    min_phrase_count: int = setting(5, "rarer phrases are no candidates", 1, math.inf)
    neighbours: int = setting(50, "of each phrase", 2, 1000)
