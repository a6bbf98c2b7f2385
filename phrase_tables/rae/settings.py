"""The RAE's settings give its options, config keys and Python keywords."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from moses_base.errors import InputError, PathArg
from moses_base.settings import (
    Settings,
    input_file,
    output_file,
    seed_setting,
    setting,
    threads_setting,
)
from phrase_tables.lexica.settings import (
    OUTPUT_HELP,
    DomainRule,
    min_coverage_setting,
    min_levenshtein_setting,
)

_MOST = 1e6  # No rate, length or decay that trains comes near it.


@dataclass(frozen=True, kw_only=True)
class CodeBookSettings(Settings):
    """These shape the word vectors. The first five defaults are those of Koch 2015, 3.1.2."""

    dimension: int = setting(100, "The size of a word's or phrase's vector.", low=1, high=2000)
    min_count: int = setting(1, "Rarer words are unknown.", low=1)
    numbers: str = setting("keep", "`tag` gives all numbers one vector.", choices=("keep", "tag"))
    unknown: str = setting(
        "zero", "`tag` trains a vector for unknown words.", choices=("zero", "tag")
    )
    scaling: str = setting(
        "min-max", "`min-max` maps each dimension to [-1, 1].", choices=("min-max", "none")
    )
    vector_model: str = setting(
        "skip-gram", "`ranking` is Collobert and Weston's loss.", choices=("skip-gram", "ranking")
    )
    phrase_units: bool = setting(False, "Give fixed pairs of words a vector, as word2phrase does.")
    max_words: int = setting(500_000, "Only this many frequent words get a vector.", low=1)
    vector_epochs: int = setting(
        3, "The passes over the text; small texts gain from more.", low=1, high=1000
    )
    vector_workers: int = setting(1, "More are faster, but runs then differ.", low=1, high=1024)


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(Settings):
    """These shape the network and its training (Koch 2015, sections 3.1.2, 6.1.4 and 6.1.5.3)."""

    variant: str = setting(
        "unfolding", "What a node reconstructs.", choices=("unfolding", "standard")
    )
    activation: str = setting(
        "identity", "The activation of both layers.", choices=("identity", "tanh", "sigmoid")
    )
    linear_decoder: bool = setting(False, "Use the activation for encoding only.")
    max_length: int = setting(50, "Longer sentences are not trained on.", low=2, high=300)
    sentences: int = setting(10_000, "The size of the training sample.", low=2)
    epochs: int = setting(3, "The most passes over the sample.", low=1, high=100_000)
    batch_size: int = setting(128, "Sentences for each step; a thread takes 64.", low=1, high=4096)
    learning_rate: float = setting(0.3, "The rate at the start.", low=0, high=_MOST)
    momentum: float = setting(0.9, "The share of the last step that is kept.", low=0, high=0.999)
    adaptation: float = setting(0.02, "The rate's change, as a share of its start.", low=0, high=1)
    local_rates: bool = setting(False, "Scale each layer's rate by its fan-in.")
    clip: float = setting(1.0, "The greatest length of a gradient; 0 for any.", low=0, high=_MOST)
    normalise_gradient: bool = setting(False, "Give every gradient the length of `clip`.")
    l2: float = setting(1e-5, "The weight decay.", low=0, high=_MOST)
    dropout: float = setting(0.0, "The share of a phrase vector set to 0.", low=0, high=0.95)
    input_dropping: float = setting(0.0, "The share of a word vector set to 0.", low=0, high=0.95)
    check_every: int = setting(25, "Steps between looks at the held-out loss.", low=1)
    patience: int = setting(3, "Stop after this many looks without a gain.", low=1)
    min_checks: int = setting(3, "Never stop before this many looks.", low=0)


@dataclass(frozen=True, kw_only=True)
class SearchSettings(Settings):
    """These say which phrases are compared, and how. The two caps bound time and memory."""

    max_phrases: int = setting(100_000, "This many frequent phrases are candidates.", low=2)
    max_sources: int = setting(20_000, "This many frequent phrases get entries.", low=1)
    max_phrase_length: int = setting(4, "The most words in a phrase.", low=1, high=50)
    min_phrase_count: int = setting(5, "Rarer phrases are no candidates.", low=1)
    upper_layer: str = setting(
        "none", "Compare phrases in a further layer.", choices=("none", "untied", "deep")
    )
    upper_dimension: int = setting(50, "The size of a vector in that layer.", low=1, high=2000)
    neighbours: int = setting(50, "The neighbours to find for each phrase.", low=2, high=1000)


@dataclass(frozen=True, kw_only=True)
class ReadyParts(Settings):
    """These files take the place of skip-gram training and of greedy trees."""

    vectors: PathArg | None = input_file(
        "Ready vectors: a word2vec file, or a model of `lm train-neural`.",
        None,
        text=True,
        in_config=True,
    )
    trees: Sequence[PathArg] = input_file(
        "Bracketed or CoNLL-U parses, instead of greedy trees.", (), text=True, in_config=True
    )
    spacy: str | None = setting(
        None, "A spaCy model to parse with, instead.", metavar="MODEL", in_config=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.trees and self.spacy is not None:
            raise InputError("give --trees or --spacy, not both")


@dataclass(frozen=True, kw_only=True)
class Recipe(ReadyParts):
    """A recipe says where an RAE comes from. By default it is trained from the text alone."""

    model: PathArg | None = input_file("A saved RAE, instead of training one.", None)
    save_model: PathArg | None = output_file(
        "Save the RAE here, at each checkpoint.", None, metavar="FILE"
    )
    code_book: CodeBookSettings = field(default_factory=CodeBookSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)

    def __post_init__(self) -> None:
        super().__post_init__()
        is_shaped = (self.code_book, self.training) != (CodeBookSettings(), TrainingSettings())
        if self.model is not None and (is_shaped or self.vectors is not None):
            raise InputError("--model is trained already; leave out the options for training")


@dataclass(frozen=True, kw_only=True)
class NeighbourFilters(Settings):
    """These decide which neighbours a lexicon keeps. The defaults are those of Koch 2015."""

    min_probability: float | None = setting(
        None,
        "The least probability, in either direction; 0.015 for 50 neighbours.",
        low=0,
        high=1,
        in_config=True,
    )
    min_levenshtein: float = min_levenshtein_setting(0.7)
    min_coverage: float = min_coverage_setting(0.3)
    max_distance: float | None = setting(
        None, "The greatest share of the summed distances; 0.1 for 50 neighbours.", low=0, high=1
    )
    top: int | None = setting(None, "Keep this many entries of each source.", low=1)


@dataclass(frozen=True, kw_only=True)
class RaeBuilderSettings(
    NeighbourFilters, SearchSettings, TrainingSettings, CodeBookSettings, ReadyParts
):
    """These are all the settings of an RAE lexicon side by side, as a config lists them."""


@dataclass(frozen=True)
class RaeLexiconSettings(DomainRule, NeighbourFilters):
    """These are the files and options of one RAE lexicon."""

    texts: Sequence[PathArg] = input_file("Tokenised text.", text=True, flags=("--text",))
    output: PathArg = output_file(OUTPUT_HELP, metavar="LEXICON.tsv")
    _: KW_ONLY
    recipe: Recipe = field(default_factory=Recipe)
    search: SearchSettings = field(default_factory=SearchSettings)
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.texts or self.domain_texts):
            raise InputError("an RAE lexicon needs at least one text")

    def files(self, role: Literal["input", "output"]) -> list[PathArg]:
        """Return the recipe's files too."""
        return [*super().files(role), *self.recipe.files(role)]


@dataclass(frozen=True)
class DetectorSettings(Settings):
    """These are the files and options for training a paraphrase detector."""

    pairs: PathArg = input_file("Labelled pairs.", text=True, positional=True, metavar="PAIRS")
    output: PathArg = output_file("The file to write.", metavar="DETECTOR")
    _: KW_ONLY
    texts: Sequence[PathArg] = input_file(
        "More text for the RAE.", (), text=True, flags=("--text",)
    )
    recipe: Recipe = field(default_factory=Recipe)
    seed: int = seed_setting()
    threads: int | None = threads_setting()

    def files(self, role: Literal["input", "output"]) -> list[PathArg]:
        """Return the recipe's files too."""
        return [*super().files(role), *self.recipe.files(role)]


@dataclass(frozen=True)
class DetectSettings(Settings):
    """These are the files for rating sentence pairs with a detector."""

    detector: PathArg = input_file("What `moses-ext detector` wrote.", metavar="DETECTOR")
    pairs: PathArg = input_file("Sentence pairs.", text=True, positional=True, metavar="PAIRS")
    output: PathArg = output_file(OUTPUT_HELP)
