"""This n-best feature measures how far a translation's length is from the usual one."""

from collections.abc import Sequence
from dataclasses import dataclass

from moses_ext.plugin import Hypothesis, NBestFeature, NBestScorer, Settings, setting


@dataclass(frozen=True)
class LengthRatioSettings(Settings):
    """These follow the feature's name, as in `length-ratio usual=1.1`."""

    usual: float = setting(1.15, "The target's characters for each one of the source.", above=0)


def load(settings: LengthRatioSettings) -> NBestScorer:
    """Return the scorer. A feature with a model would load it here, once."""

    def score(source: str, entries: Sequence[Hypothesis]) -> list[float]:
        expected = settings.usual * max(len(source), 1)
        return [abs(len(entry.text) / expected - 1) for entry in entries]

    return score


FEATURE = NBestFeature(load, settings=LengthRatioSettings)
