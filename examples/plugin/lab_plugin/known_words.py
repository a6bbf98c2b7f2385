"""This selection method prefers lines whose words the in-domain text has too."""

from dataclasses import dataclass

import numpy as np

from moses_ext.plugin import Ranking, SelectionMethod, SelectionTask, Settings, setting


@dataclass(frozen=True)
class KnownWordsSettings(Settings):
    """A config gives these under `select.settings`, and the command as `--setting`."""

    min_count: int = setting(2, "A word is known if the domain has it this often.", low=1)


def rank(task: SelectionTask) -> Ranking:
    """The score is the share of unknown tokens, so the best line has the lowest."""
    assert isinstance(task.settings, KnownWordsSettings)
    side = task.target
    is_unknown = side.in_domain.counts(len(side.words)) < task.settings.min_count
    # The pool is one array of word ids, in which each line ends with the id of </s>.
    unknown_tokens = np.add.reduceat(is_unknown[side.pool.tokens], side.pool.starts[:-1], dtype=int)
    return Ranking(unknown_tokens / (side.pool.lengths + 1))


METHOD = SelectionMethod(rank, settings=KnownWordsSettings)
