"""The settings of an adaptation give its options, its config keys and its Python keywords."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from moses_base.errors import InputError, PathArg
from moses_base.settings import (
    Settings,
    input_file,
    required,
    seed_setting,
    setting,
    threads_setting,
    trust_setting,
)
from moses_base.sizes import parse_size
from moses_ext.systems.tuning.settings import INI_FLAGS
from moses_ext.translating.drafts import DRAFT_ENGINES, OPTION_SOURCES

if TYPE_CHECKING:
    from moses_ext.decoder.backends.backend import Backend

INTERIM = "interim.json"  # In a work folder, each part hands on a file of this name.

# The parts run in this order. Each may use what the earlier ones have made.
PART_NAMES = (
    *("selection", "pruning", "pairs", "pool-pairs", "unknown-words", "back-translation"),
    *("train-pairs", "table-mixture", "domain-lm", "pool-lm", "class-lm", "osm", "input-words"),
    *("sparse", "punctuation", "neural-lm"),
)

# These parts serve only a system that edits drafts.
MODEL_PARTS = ("fine-tuning",)
DRAFT_PARTS = (*MODEL_PARTS, "pivot-lexicon", "rae-lexicon", *OPTION_SOURCES, "veto")

_DRAFTS = "to edit another engine's drafts"
_MORE_TEXT = "more text, if the lab has it"


@dataclass(frozen=True)
class AdaptInputs(Settings):
    """These are the system and the texts that an adaptation starts from."""

    ini: PathArg = input_file(
        "The system to adapt: an ini, or its folder.", flags=INI_FLAGS, metavar="moses.ini"
    )
    in_domain: PathArg = input_file("A sample of the domain, in the target language.", text=True)
    _: KW_ONLY
    in_domain_source: PathArg | None = input_file(
        "The sample's source side, if it has one.", None, text=True
    )
    pool: PathArg | None = input_file(
        "A large general text in the target language.", None, text=True
    )
    source: PathArg | None = input_file("The source side of a tuning set.", None, text=True)
    references: Sequence[PathArg] = input_file(
        "One or more translations of it.", (), text=True, flags=("--reference",)
    )
    pool_source: PathArg | None = input_file(
        "The pool's source side.", None, text=True, group=_MORE_TEXT
    )
    train_source: PathArg | None = input_file(
        "The source side of the base system's training text.", None, text=True, group=_MORE_TEXT
    )
    train_target: PathArg | None = input_file("Its target side.", None, text=True, group=_MORE_TEXT)
    train_alignment: PathArg | None = input_file("Its word links.", None, group=_MORE_TEXT)
    dev: PathArg | None = input_file(
        "Other target text of the domain, which helps to choose settings.",
        None,
        text=True,
        group=_MORE_TEXT,
    )
    inputs: Sequence[PathArg] = input_file(
        "Source text for plain Moses, whose unknown words get their guesses in the table itself.",
        (),
        text=True,
        flags=("--input",),
        group=_MORE_TEXT,
    )
    exclude: Sequence[PathArg] = input_file(
        "Test sets, in either language, whose lines no model may see.",
        (),
        text=True,
        group=_MORE_TEXT,
    )

    def __post_init__(self) -> None:
        """Refuse a file that is given without its counterpart."""
        super().__post_init__()
        if (self.source is None) != (not self.references):
            raise InputError("a tuning set needs both --source and --reference")
        if self.pool_source is not None and self.pool is None:
            raise InputError("--pool-source is the other side of a pool; give --pool too")
        if (self.train_source is None) != (self.train_target is None):
            raise InputError("training text needs both --train-source and --train-target")
        if self.train_alignment is not None and self.train_source is None:
            raise InputError("--train-alignment needs --train-source and --train-target")


@dataclass(frozen=True, kw_only=True)
class AdaptOptions(Settings):
    """These options say how a system is adapted."""

    without: Sequence[str] = setting(
        (),
        "Parts to switch off.",
        choices=(*PART_NAMES, *DRAFT_PARTS),
        metavar="PART",
        in_config=True,
    )
    neural_lm: bool = setting(
        False, "Also train a neural language model that reranks. It needs PyTorch.", in_config=True
    )
    rounds: int = setting(
        5, "The largest number of tuning rounds.", low=1, high=100_000, in_config=True
    )
    memory: int | None = setting(
        None, "A memory limit for training, such as 4G.", parse=parse_size, metavar="SIZE"
    )
    lmplz: PathArg | None = setting(None, "The lab's lmplz.", on_command_line=False)
    fast_align: PathArg | None = setting(None, "The lab's fast_align.", on_command_line=False)
    seed: int = seed_setting()


@dataclass(frozen=True, kw_only=True)
class DraftOptions(Settings):
    """These options say where drafts come from. Without any, the system translates by itself."""

    draft_model: str | None = setting(
        None,
        "A Marian or T5 model: its folder, or its name on the model hub, which downloads it.",
        metavar="NAME_OR_FOLDER",
        group=_DRAFTS,
        in_config=True,
    )
    draft_engine: str = setting(
        "ctranslate2", "What runs that model.", choices=DRAFT_ENGINES, group=_DRAFTS, in_config=True
    )
    drafts: PathArg | None = input_file(
        "Instead of a model, any service's translation of the tuning source, line by line.",
        None,
        text=True,
        group=_DRAFTS,
        in_config=True,
    )
    in_domain_drafts: PathArg | None = input_file(
        "That service's translation of the in-domain source.",
        None,
        text=True,
        group=_DRAFTS,
        in_config=True,
    )
    lexica: Sequence[PathArg] = input_file(
        "Further synonym lexica for the editor.",
        (),
        text=True,
        flags=("--lexicon",),
        metavar="LEXICON.tsv",
        group=_DRAFTS,
        in_config=True,
    )

    @property
    def has_drafts(self) -> bool:
        """Whether the system is to edit drafts."""
        return bool(self.draft_model or self.drafts or self.in_domain_drafts)

    def __post_init__(self) -> None:
        """Refuse options that would have no effect."""
        super().__post_init__()
        if self.draft_model and (self.drafts or self.in_domain_drafts):
            raise InputError("give either a draft model or files of drafts, not both")
        if self.lexica and not self.has_drafts:
            raise InputError("only the editor of drafts reads lexica; give a draft model or drafts")


@dataclass(frozen=True, kw_only=True)
class AdaptKeys(DraftOptions, AdaptOptions):
    """These are the keys of a config, which has a test set too."""

    test_drafts: PathArg | None = input_file(
        "That service's translation of the test set.", None, text=True, in_config=True
    )

    def __post_init__(self) -> None:
        """Refuse drafts that would not be read."""
        super().__post_init__()
        if self.test_drafts and not (self.drafts or self.in_domain_drafts):
            raise InputError("`test_drafts` goes with `drafts` or `in_domain_drafts`; give either")


@dataclass(frozen=True)
class AdaptSettings(DraftOptions, AdaptOptions, AdaptInputs):
    """These are the files and options of one adaptation."""

    output: PathArg = required(
        "The folder to write: a new or empty one, or one that `adapt` wrote.", metavar="DIR"
    )
    _: KW_ONLY
    flags: Sequence[str] = setting((), "Moses's flags, for tuning only.", on_command_line=False)
    backend: "Backend | None" = setting(None, "The decoder that tunes.", on_command_line=False)
    trust: bool = trust_setting()
    threads: int | None = threads_setting()
