"""The tokeniser is that of sacremoses, mended where it departs from Moses's Perl script."""

import re
from functools import cache

from sacremoses import MosesTokenizer

from moses_ext.text.escapes import escape

_DOTS = re.compile(r"\.{2,}")


class _Tokeniser(MosesTokenizer):  # type: ignore[misc]
    def __init__(self, lang: str) -> None:
        super().__init__(lang)
        self._before_numbers = frozenset(self.NUMERIC_ONLY_PREFIXES)
        self._abbreviations = frozenset(self.NONBREAKING_PREFIXES) - self._before_numbers

    # The original marks runs of dots with a word, and so destroys that word in a text.
    def replace_multidots(self, text: str) -> str:
        return _DOTS.sub(r" \g<0> ", text) if ".." in text else text

    def restore_multidots(self, text: str) -> str:
        return text

    def handles_nonbreaking_prefixes(self, text: str) -> str:
        """Split periods from words. The last one of a line always goes, as in tokenizer.perl."""
        words = text.split()
        for i, word in enumerate(words):
            if word[-1] == "." and word.strip("."):
                stem = word[:-1]
                if i + 1 == len(words) or not self._keeps_period(stem, words[i + 1][0]):
                    words[i] = f"{stem} ."
        return " ".join(words)

    def _keeps_period(self, stem: str, following: str) -> bool:
        return (
            stem in self._abbreviations
            or following.islower()
            or ("." in stem and any(map(str.isalpha, stem)))
            or (stem in self._before_numbers and "0" <= following <= "9")
        )


_tokeniser = cache(_Tokeniser)


def tokenise(line: str, lang: str) -> str:
    """Return the escaped tokens of a normalised line, separated by spaces."""
    return escape(" ".join(_tokeniser(lang).tokenize(line, escape=False)))
