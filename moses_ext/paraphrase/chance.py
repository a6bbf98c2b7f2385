"""A logistic model turns the evidence for a swap into its chance of being right.

docs/paraphrasing.md says where the weights come from.
"""

import math
from collections.abc import Mapping

_BIAS = 1.0
_WEIGHTS = {
    # These belong to the pair.
    "known": 2.4,
    "written by hand": 1.2,
    "in the thesaurus": 0.6,
    "not in the thesaurus": -0.4,
    "log probability": 0.2,
    "log reverse probability": 0.05,
    "log rivals": -0.1,
    "log other forms": 0.05,
    "log longer entries": 0.1,
    "adjacent": -0.15,
    "unlike before": -0.3,
    "unlike after": -0.1,
    "little seen": -0.4,
    "rarer": -0.12,
    "commoner": -0.1,
    "name": -0.6,
    "drops a part": 0.25,
    "phrase": 0.3,
    # These belong to the place.
    "adverb": 0.2,
    "attributive": 0.5,
    "predicative": -0.2,
    "noun": -0.15,
    "finite": -0.1,
    "infinitive": -0.4,
    "participle": -0.1,
    "disagreement": -1.5,
    "inflected": -0.4,
    "repeated": -0.15,
    "bare noun": -0.25,
    "beside a name": -0.7,
    "needs a particle": -0.6,
    "verb from the lexicon": -0.3,
    "reflexive": -0.6,
    "entry for the context": 0.35,
    "more fluent": 0.14,
    "less fluent": -0.05,
    "broken tie before": -0.15,
    "broken tie after": -0.15,
    "broken idiom": -0.8,
    "seen before": 0.2,
    "seen after": 0.08,
    # These come from the optional models.
    "tagger objects": -1.5,
    "encoder distance": -12.0,
}


def log_odds(evidence: Mapping[str, float]) -> float:
    """Return the log odds that a swap is grammatical and keeps the meaning."""
    return _BIAS + sum([_WEIGHTS[name] * value for name, value in evidence.items()])


def chance(evidence: Mapping[str, float]) -> float:
    """Return the chance that a swap is grammatical and keeps the meaning."""
    return 1 / (1 + math.exp(-log_odds(evidence)))
