"""This module declares what a draft engine is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

LOST = "\ufffd"  # In a draft, this stands for a character that the model cannot write.


class Draft(NamedTuple):
    """A draft is raw text. Its score is its natural log probability, if the engine has one."""

    text: str
    score: float = 0.0


class Drafter(ABC):
    """A drafter translates raw sentences. Several threads may call it at once."""

    # Whether it gets a short name such as X1 for each placeholder or address, to copy. It then also
    # gets small letters for a headline in capitals.
    needs_stand_ins = True

    @abstractmethod
    def drafts(self, sentences: Sequence[str]) -> list[list[Draft]]:
        """Return each sentence's drafts, best first. A sentence may get none."""

    def word_scores(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]] | None:
        """Return the log probability of each word of some translations, and then of their end.

        A pair is a sentence and its translation, whose words are those of `str.split`. An engine
        that cannot score returns None, and then vetoes no edit.
        """
        return None

    def lost_characters(self, sentence: str) -> list[str]:
        """Return the characters of a sentence that the model reads as `LOST`, in their order."""
        return []


class TrainingText(NamedTuple):
    """These raw pairs can fine-tune a model."""

    real: Sequence[tuple[str, str]]
    back_translated: Sequence[tuple[str, str]]  # A program has made their source.
    seed: int
    related: Sequence[tuple[str, str]] = ()  # Real pairs of other text that is like the domain.
    # For want of real pairs: real sources of any subject, with the model's own drafts.
    rehearsed: Sequence[tuple[str, str]] = ()


Languages = tuple[str, str]  # The codes of the source and the target.


@dataclass(frozen=True)
class DraftEngine:
    """This record declares a draft engine. `find` gets the name that the user gave."""

    # It raises an InputError, before any work, unless the model translates these languages. The
    # others get the name that it returns. If that is a folder, a run counts the folder's content.
    find: Callable[[str, Languages], str]
    # It writes all that `open` needs into an empty folder, which then travels with the system.
    store: Callable[[str, Languages, Path], None]
    open: Callable[[Path, int], Drafter]  # It gets that folder, and the number of threads.
    # It stores fine-tuned models in subfolders and returns those. Held-out text picks the best.
    fine_tune: Callable[[str, Languages, TrainingText, Path], list[Path]] | None = None
    revision: int = 0  # Raise it when the same inputs give other drafts.
