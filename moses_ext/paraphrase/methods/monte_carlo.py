"""Monte-Carlo search applies entries in any order, and scores only whole sentences.

As in Chevelu et al. (2009), a series of random episodes rates each entry by the best true score
that it took part in. The best entry is then fixed, and the next series starts from there.
"""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moses_base.settings import Settings, setting
from moses_ext.paraphrase.task import Paraphrase, Paraphraser, ParaphraseTask
from moses_ext.paraphrase.true_score import Rule, TrueScorer

_STOP_CHANCE = 0.6  # This is the chance that an episode ends after an entry.


@dataclass(frozen=True)
class MonteCarloSettings(Settings):
    """These bound the search for each line."""

    episodes: int = setting(100, "The episodes before each entry is fixed.", low=1, high=100_000)
    depth: int = setting(3, "The most entries to fix.", low=1, high=100)


def _apart(rule: Rule, others: Sequence[Rule]) -> bool:
    return all(rule[1] <= other[0] or other[1] <= rule[0] for other in others)


def _episode(fixed: list[Rule], free: list[Rule], chance: random.Random) -> list[Rule]:
    """Return the fixed entries and some more, which are drawn by their weights."""
    rules, weights = list(fixed), [rule[3] for rule in free]
    while len(rules) == len(fixed) or chance.random() > _STOP_CHANCE:
        (drawn,) = chance.choices(free, weights)
        if _apart(drawn, rules):
            rules.append(drawn)
    return rules


def _wording(words: Sequence[str], rules: Sequence[Rule]) -> tuple[str, ...]:
    changed = list(words)
    for start, end, target, _ in sorted(rules, reverse=True):
        changed[start:end] = target
    return tuple(changed)


def _search(
    words: list[str], scorer: TrueScorer, settings: MonteCarloSettings, chance: random.Random
) -> dict[tuple[str, ...], float]:
    """Return the true score of every wording that was met."""
    rules = scorer.rules(words)
    scores: dict[tuple[str, ...], float] = {}
    fixed: list[Rule] = []
    while len(fixed) < settings.depth and (free := [r for r in rules if _apart(r, fixed)]):
        episodes = [_episode(fixed, free, chance) for _ in range(settings.episodes)]
        wordings = [_wording(words, episode) for episode in episodes]
        new = [wording for wording in dict.fromkeys(wordings) if wording not in scores]
        best_before = max(scores.values(), default=-math.inf)
        scores.update(zip(new, scorer.scores(words, rules, new), strict=True))
        best = max(range(len(episodes)), key=lambda number: scores[wordings[number]])
        if scores[wordings[best]] < best_before:
            break
        fixed = episodes[best][: len(fixed) + 1]
    return scores


def _paraphrase(task: ParaphraseTask) -> Iterator[list[Paraphrase]]:
    assert task.lm is not None and isinstance(task.settings, MonteCarloSettings)
    scorer, chance = TrueScorer(task.lexicon, task.lm), random.Random(task.seed)
    for line in task.lines:
        scores = _search(line.split(), scorer, task.settings, chance)
        found = (Paraphrase(" ".join(wording), score) for wording, score in scores.items())
        yield sorted(found, key=lambda each: -each.score)[: task.n_best]


METHOD = Paraphraser(_paraphrase, MonteCarloSettings, reads=("lm", "n_best"), needs_lm=True)
