"""These filters go by the number of words."""

import re
from dataclasses import dataclass

from moses_base.settings import Settings, required
from moses_ext.corpus.filters import CorpusFilter

# These scripts have no spaces between words. A word has about two or four of their characters.
_CHINESE_AND_JAPANESE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]")
_THAI_AND_NEIGHBOURS = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]")
_UNSPACED = re.compile(f"{_CHINESE_AND_JAPANESE.pattern}|{_THAI_AND_NEIGHBOURS.pattern}")


@dataclass(frozen=True)
class Limit(Settings):
    """This is the setting of a filter with one threshold."""

    limit: float = required("The score that may still stay.", low=0)


def count_words(line: str) -> int:
    """Return the words of a normalised line, or an estimate for a script without spaces."""
    spaced = line.count(" ") + 1
    if line.isascii() or not _UNSPACED.search(line):
        return spaced
    short, long = (len(s.findall(line)) for s in (_CHINESE_AND_JAPANESE, _THAI_AND_NEIGHBOURS))
    return max(spaced, short // 2 + long // 4)


def _is_within(score: float, settings: Limit) -> bool:
    return score <= settings.limit


EMPTY = CorpusFilter(lambda row, *_: min(map(len, row)), lambda length, _: length > 0)
TOO_SHORT = CorpusFilter(
    lambda row, *_: min(map(count_words, row)),
    lambda words, settings: words >= settings.limit,
    settings=Limit,
    revision=1,
)
TOO_LONG = CorpusFilter(
    lambda row, *_: max(map(count_words, row)), _is_within, settings=Limit, revision=1
)
RATIO = CorpusFilter(
    lambda row, *_: max(lengths := list(map(count_words, row))) / min(lengths),
    _is_within,
    settings=Limit,
    revision=1,
)
