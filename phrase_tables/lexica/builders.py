"""A lexicon builder declares what it reads, so that a config or a command can run any by name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from moses_base.errors import PathArg
from moses_base.rates import Rate
from moses_base.registry import Registry
from moses_base.settings import NoSettings, Settings


@dataclass(frozen=True, kw_only=True)
class LexiconInputs:
    """These are the files that a builder may learn from. All text is tokenised."""

    tables: Sequence[PathArg] = ()  # Text tables with counts; their target side is the language.
    texts: Sequence[PathArg] = ()
    lexica: Mapping[str, PathArg] = field(default_factory=dict)  # Those named in `needs_lexica`.
    # With both of these, the builder keeps only what leads from the one to the other.
    in_domain: PathArg | None = None
    pool: PathArg | None = None
    settings: Settings = NoSettings()  # The builder's own, in the record that it declares.
    seed: int = 1
    threads: int | None = None
    endings: Sequence[str] = ()  # The usual inflections of the language.


@dataclass(frozen=True)
class LexiconBuilder:
    """`build(inputs, output)` writes a lexicon and returns its number of entries."""

    build: Callable[[LexiconInputs, PathArg], int]
    settings: type[Settings] = NoSettings
    revision: int = 0  # Raise it when the same inputs give another lexicon.
    cost: Rate = Rate(cpu_seconds=1, memory_mb=8, disk_mb=0.05, parallel=True)
    uses_seed: bool = True  # Whether chance enters, so that another seed gives another lexicon.
    needs_tables: bool = False
    needs_texts: bool = False
    needs_lexica: tuple[str, ...] = ()  # The names of the lexica that it starts from.


BUILDERS: Registry[LexiconBuilder] = Registry(
    "moses_ext.lexicon_builders",
    "lexicon builder",
    f"{__name__}:LexiconBuilder",
    {
        "pivot": "phrase_tables.lexica.pivot:BUILDER",
        "smoothed": "phrase_tables.lexica.pivot:SMOOTHED_BUILDER",
        "rae": "phrase_tables.rae.lexicon:BUILDER",
        "merged": "phrase_tables.lexica.merge:BUILDER",
        "n-best": "phrase_tables.lexica.n_best:BUILDER",
        "comparable": "phrase_tables.lexica.comparable:BUILDER",
    },
)
