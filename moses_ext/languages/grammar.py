"""This is what the paraphraser `best` asks of a language's grammar, and what it is answered."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

# With a number after it, each is a token for what must stay as it is written in raw text.
PLACEHOLDER = "ξ"  # It stands for a word, as `%s` or an address does.
MARKUP = "ζ"  # It is a tag or a list's bullet.
STAND_INS = (PLACEHOLDER, MARKUP)

Floats = NDArray[np.float64]
Evidence = dict[str, float]  # Named observations, which the paraphraser weighs.
Pair = tuple[str, str]  # An old and a new phrase.


class Part(NamedTuple):
    """A part of a paraphrase keeps the line's tokens from `start` up to `end`, or replaces them."""

    start: int
    end: int
    words: Sequence[str] | None = None  # The new tokens, with their capitals.


class Change(NamedTuple):
    """A swap has a part for each place that it changes. A move has its parts in the new order."""

    parts: Sequence[Part]
    evidence: Evidence
    is_move: bool = False
    is_of_clause: bool = False  # A rule has rebuilt a clause, as it has in every move.
    of_pair: Evidence | None = None  # What holds in any sentence, if it comes from a lexicon.


class Sentence(NamedTuple):
    """Each sequence of a sentence has one item for each token."""

    tokens: Sequence[str]  # As the models spell them.
    lower: Sequence[str]
    written: Sequence[str]  # With their capitals, which are guessed if the text has none.
    inner: Sequence[str]  # As they would be written inside a sentence.
    starts: Collection[int]  # The tokens that have a capital as the first word of a sentence.
    tags: str  # The grammar's own letter for each word class.
    headwords: Sequence[str]  # What to look up in a lexicon.
    has_capitals: bool  # Whether the text showed them.

    def at(self, position: int) -> str:
        """Return a token in lower case. Beyond either end there is a period."""
        return self.lower[position] if 0 <= position < len(self.lower) else "."


class Ngrams(Protocol):
    """A grammar learns about words from a language model; see `paraphrase.language_model`."""

    def word_scores(self, words: Sequence[str]) -> Floats: ...
    def word_score(self, word: str) -> float: ...
    def sentence_scores(self, lines: Sequence[str]) -> Floats: ...
    def attraction(self, ngrams: Sequence[Sequence[str]]) -> Floats: ...
    def company(self, words: Sequence[str], others: Sequence[str]) -> tuple[Floats, Floats]: ...


class Grammar(Protocol):
    """Words are spelt as the language model spells them."""

    def prepare(self, words: Iterable[str]) -> None:
        """Learn about many words at once, which is far faster than one by one."""

    def stem(self, word: str) -> str:
        """Return what the forms of a word have in common."""

    def is_fixed(self, word: str) -> bool:
        """Return whether the word has no other forms, or only a written list may replace it."""

    def has_a_shape(self, phrase: str) -> bool:
        """Return quickly whether a side of a learnt pair of phrases can pass `may_swap`."""

    def may_swap(self, old: str, new: str, is_written: bool = False) -> bool:
        """Return whether a pair can keep the meaning. A person's phrases may have any shape."""

    def forms(self, synonyms: Collection[str]) -> list[str]:
        """Return the forms that the model knows of a word, given some of them."""

    def closest_form(self, old: str, forms: Sequence[str]) -> str:
        """Return the one among a synonym's forms that is inflected most like the old word."""

    def compare(self, pairs: Sequence[Pair]) -> list[Evidence]:
        """Return how alike the two sides of each pair are used, in any sentence."""

    def sentence(self, tokens: Sequence[str], written: Sequence[str] | None) -> Sentence:
        """Analyse a line. `written` has its tokens with their capitals, if the text shows them."""

    def swap(self, sentence: Sentence, old: Part, is_listed: bool) -> Change | None:
        """Fit a part's new words into the sentence, or return None if grammar forbids them."""

    def rebuildings(self, sentence: Sentence) -> list[Change]:
        """Return the changes that need no lexicon, such as another order."""
