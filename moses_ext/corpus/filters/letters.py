"""This is the thesis's filter for lines from PDFs (Koch 2015). Spaces are left out of its count."""

from moses_ext.corpus.filters import CorpusFilter
from moses_ext.corpus.filters.lengths import count_words

THESIS_LETTER_SHARE = 0.9
THESIS_MIN_WORDS = 4


def _letter_share(line: str) -> float:
    """Return the share of letters, or 0 for a line that is too short to count."""
    if count_words(line) < THESIS_MIN_WORDS:
        return 0
    return sum(map(str.isalpha, line)) / (len(line) - line.count(" "))


THESIS_FILTER = CorpusFilter(
    lambda row, *_: min(map(_letter_share, row)), lambda share, _: share >= THESIS_LETTER_SHARE
)
