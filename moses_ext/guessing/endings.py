"""A rare word is taken to be like the words that end as it does."""

from collections import Counter, defaultdict
from collections.abc import Mapping

_ENDING_LENGTHS = (4, 3, 2, 1)
_FEWEST_WORDS = 3


def _endings(word: str) -> list[str]:
    """Return a word's endings, the longest first. Each starts with a sign for the word's case."""
    case = "A" if word[0].isupper() else "a"
    return [case + word[-length:] for length in _ENDING_LENGTHS]


def usual_by_ending(values: Mapping[str, str]) -> dict[str, str]:
    """Return the value, such as a class, that the words with each ending have most often."""
    votes: defaultdict[str, list[str]] = defaultdict(list)
    for word, value in values.items():
        for ending in _endings(word):
            votes[ending].append(value)
    return {
        ending: Counter(found).most_common(1)[0][0]
        for ending, found in votes.items()
        if len(found) >= _FEWEST_WORDS
    }


def by_ending(word: str, usual: Mapping[str, str], default: str) -> str:
    """Return the value that `usual_by_ending` has for the word's longest ending."""
    return next((usual[ending] for ending in _endings(word) if ending in usual), default)
