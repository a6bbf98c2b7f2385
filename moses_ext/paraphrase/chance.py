"""A logistic model turns the evidence for a swap into its chance of being right.

docs/paraphrasing.md says where the weights come from.
"""

import math
from collections.abc import Mapping

_BIAS = 1.0
_WEIGHTS = {
    # These belong to the pair.
    "known": 4.2,
    "written by hand": 1.8,
    "passed over": -0.7,
    "in the thesaurus": 0.6,
    "not in the thesaurus": -0.4,
    "log probability": 0.33,
    "log reverse probability": 0.07,
    "log rivals": -0.22,
    "log other forms": 0.05,
    "log longer entries": 0.25,
    "adjacent": -0.15,
    "unlike before": -0.5,
    "unlike after": -0.2,
    "little seen": -0.2,
    "rarer": -0.5,
    "commoner": -0.08,
    "name": -0.6,
    "drops a part": 0.25,
    "phrase": 0.1,
    # These belong to the place.
    "adverb": 0.1,
    "attributive": 0.25,
    "predicative": -0.2,
    "noun": 0.3,
    "finite": -0.1,
    "infinitive": -0.4,
    "participle": -0.1,
    "disagreement": -1.5,
    "inflected": -0.4,
    "repeated": -0.15,
    "noun from the lexicon": -1.0,
    "bare noun": -0.25,
    "beside a name": -0.7,
    "needs a particle": -0.6,
    "verb from the lexicon": -0.3,
    "reflexive": -0.6,
    "entry for the context": 0.35,
    "more fluent": 0.1,
    "less fluent": -0.05,
    "broken tie before": -0.15,
    "broken tie after": -0.15,
    "broken idiom": -0.8,
    "seen before": 0.15,
    "seen after": 0.12,
    "separable": 0.3,
    "tag model loss": -0.25,
    "pivots of the phrase": 0.15,
    "other pivots of the phrase": -0.1,
    "pivots that fit": 0.3,
    # These come from the optional models.
    "class model loss": -0.15,
    "tagger objects": -1.5,
    "encoder distance": -12.0,
}


def log_odds(evidence: Mapping[str, float]) -> float:
    """Return the log odds that a swap is grammatical and keeps the meaning."""
    return _BIAS + sum([_WEIGHTS[name] * value for name, value in evidence.items()])


def chance(evidence: Mapping[str, float]) -> float:
    """Return the chance that a swap is grammatical and keeps the meaning."""
    return 1 / (1 + math.exp(-log_odds(evidence)))
