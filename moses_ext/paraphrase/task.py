"""These are what a paraphraser is given, and what it answers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from moses_base.errors import PathArg
from moses_base.rates import Rate
from moses_base.settings import NoSettings, Settings

if TYPE_CHECKING:
    from moses_ext.decoder.backends.backend import Backend
    from moses_ext.decoder.ini.ini import Weights
    from moses_ext.languages.grammar import Part
    from phrase_tables.lexica.lexicon import Lexicon


class Paraphrase(NamedTuple):
    """A paraphrase is another wording of a line, in tokens. A higher score is better."""

    text: str
    score: float = 0.0
    parts: Sequence["Part"] = ()  # How it is put together, if the method knows that.


@dataclass(frozen=True, kw_only=True)
class ParaphraseTask:
    """A task holds all that a paraphraser gets to see. The lines are tokenised."""

    lines: Sequence[str]
    lexicon: "Lexicon"  # It is empty for a method that declares that it needs none.
    lexica: Sequence["Lexicon"] = ()  # Those that `lexicon` joins, with all their columns.
    lm: PathArg | None = None
    n_best: int = 20
    rate: float = 0.2
    rounds: int = 10
    weights: "Weights | None" = None  # They replace the decoder's, by feature name.
    lang: str = "de"
    written: Sequence[str] | None = None  # For raw text: the same tokens, in their written case.
    settings: Settings = NoSettings()  # The method's own, in the record that it declares.
    backend: "Backend | None" = None
    seed: int = 1
    threads: int = 1


@dataclass(frozen=True)
class Paraphraser:
    """`paraphrase(task)` yields the paraphrases of each line in turn; a line may have none.

    The caller drops repeats and the line itself, and sorts by score where the order matters.
    """

    paraphrase: Callable[[ParaphraseTask], Iterable[Sequence[Paraphrase]]]
    settings: type[Settings] = NoSettings
    revision: int = 0  # Raise it when the same task gives other paraphrases.
    cost: Rate = Rate(cpu_seconds=30, memory_mb=20, disk_mb=8, parallel=True)
    reads: tuple[str, ...] = ()  # Which of lm, n_best, rate, rounds and weights it reads.
    uses_seed: bool = True  # Whether chance enters.
    languages: tuple[str, ...] = ()  # The codes of the languages that it knows, if not all.
    decodes: bool = False  # Whether it runs a decoder, and so reads `backend`.
    needs_lm: bool = False
    needs_lexicon: bool = True
    # Whether a config should give it only the entries that lead from in-domain text to the pool.
    wants_domain_rule: bool = True
    # If it runs a Moses system, this writes that into a folder and returns the ini's path.
    write_system: Callable[[ParaphraseTask, PathArg], Path] | None = None
