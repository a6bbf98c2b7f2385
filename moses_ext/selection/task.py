"""What a selection method is given, and what it answers."""

import importlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from moses_base.errors import PathArg
from moses_ext.lm._native import Words
from moses_ext.selection import methods
from moses_ext.selection.corpus import Corpus, Floats, Hashes, Integers

SHARD_GRAIN = 2000  # `Task.scored` starts at a multiple of this.


@dataclass(frozen=True)
class Side:
    """The texts of one language, under one vocabulary."""

    words: Words
    in_domain: Corpus
    pool: Corpus
    dev: Corpus | None = None  # May fit a few weights. Its words must never count as evidence.


class Paraphrases(NamedTuple):
    """Lexicon entries: line i of `targets` can stand for line i of `sources`."""

    sources: Corpus
    targets: Corpus
    probability: Floats


@dataclass(frozen=True)
class Task:
    """One selection. A method is a module in `methods` with `rank(task) -> Ranking`."""

    target: Side
    source: Side | None  # For a parallel pool with in-domain source text.
    usable: Integers  # The pool lines that may be chosen, in ascending order.
    hashes: Hashes  # Of all the pool's lines, or pairs.
    paraphrases: Paraphrases | None
    word_counts: Integers  # Of the pool's lines: in real words, whatever the units.
    # Only the start of the ranking is used, as far as it takes to reach both of these.
    needed_lines: int
    needed_words: int
    seed: int
    threads: int
    scored: range  # The pool lines to return scores for: all, unless the method is sharded.
    embedding_model: PathArg | None = None

    def rank(self, method: str) -> "Ranking":
        """Run the method of that name."""
        module = importlib.import_module(f"{methods.__name__}.{method.replace('-', '_')}")
        ranking: Ranking = module.rank(self)
        return ranking

    def shuffled(self) -> Integers:
        """The usable lines in a random order that depends on the seed alone."""
        return np.random.default_rng(self.seed).permutation(self.usable)

    def samples(self, lines: int) -> tuple[Corpus, Corpus]:
        """Up to so many random lines of the in-domain text, and of the pool."""
        in_domain, pool = self.target.in_domain, self.target.pool
        drawn = np.random.default_rng(self.seed).permutation(len(in_domain))
        return in_domain.take(drawn[:lines]), pool.take(self.shuffled()[:lines])

    def distinct(self) -> Integers:
        """The usable lines without later copies, in ascending order."""
        first = np.unique(self.hashes[self.usable], return_index=True)[1]
        return self.usable[np.sort(first)]


class Ranking(NamedTuple):
    """A score for each line of `Task.scored`. The lowest is best; infinity is never chosen."""

    scores: Floats
    lexicon_weight: float | None = None


def by_place(order: Integers, lines: int) -> Floats:
    """Scores for a method that picks one line after another: 1 for the first, and so on."""
    scores = np.full(lines, np.inf)
    scores[order] = np.arange(1, len(order) + 1)
    return scores
