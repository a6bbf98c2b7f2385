"""Raw text is paraphrased in tokens, and the new words are written back into the line itself.

All that a paraphrase leaves alone therefore keeps its case, its quotation marks and its spacing.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from html import unescape

from moses_ext.paraphrase.task import Paraphrase
from moses_ext.text.detokenise import detokenise
from moses_ext.text.normalise import normalise
from moses_ext.text.tokenise import tokenise
from moses_ext.text.truecase import lower
from phrase_tables.lexica.lexicon import Lexicon

# A tokeniser never leaves these marks on a word. A period can belong to an abbreviation.
_ATTACHED_MARK = re.compile(r"[^\W\d_][,:!?)](?: |$)|[^\W\d_]{2}\.$|[\"(„“»«][^\W\d_]|\w[\"“”»«]")
_DETACHED_MARK = re.compile(r" [,.:;!?)](?: |$)|&(?:quot|apos);")
_BEFORE_A_SENTENCE = frozenset([".", "!", "?", ":", "&quot;", "„", "»", "“", "‚"])


def looks_raw(lines: Sequence[str]) -> bool:
    """Return whether more lines have punctuation on their words than apart from them."""
    attached = sum(_ATTACHED_MARK.search(line) is not None for line in lines)
    detached = sum(_DETACHED_MARK.search(line) is not None for line in lines)
    return attached > detached


def is_lowercased(lexicon: Lexicon) -> bool:
    """Return whether the lexicon was built from lowercased text."""
    return all(source == source.lower() for source in lexicon.sources)


def starts_sentence(tokens: Sequence[str], position: int) -> bool:
    """Return whether a token's capital may come from its place alone."""
    is_first_word = not any(token[:1].isalnum() for token in tokens[:position])
    return is_first_word or tokens[position - 1] in _BEFORE_A_SENTENCE


def _capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]


class WrittenLine:
    """A written line knows its tokens, in the case that the models have, and where each stands."""

    def __init__(self, line: str, lang: str, *, is_raw: bool, lowercase: bool) -> None:
        self.text = normalise(line)
        self.written = (tokenise(self.text, lang) if is_raw else self.text).split()
        self.tokens = [lower(token) for token in self.written] if lowercase else self.written
        self._lang, self._is_raw = lang, is_raw

    def reworded(self, paraphrase: Paraphrase) -> str:
        """Return the line with the paraphrase's changes."""
        new = paraphrase.text.split(" ")
        changes = [
            (start, end, self._cased(new[first:last], start, end, paraphrase.capitalised))
            for start, end, first, last in _differences(self.tokens, new)
        ]
        spans = self._spans()
        if spans is None or not all(self._is_between_words(*change) for change in changes):
            tokens = list(self.written)
            for start, end, words in reversed(changes):
                tokens[start:end] = words
            return detokenise(" ".join(tokens), self._lang) if self._is_raw else " ".join(tokens)
        text = self.text
        for start, end, words in reversed(changes):
            text = text[: spans[start][0]] + " ".join(words) + text[spans[end - 1][1] :]
        return text

    def _is_between_words(self, start: int, end: int, words: list[str]) -> bool:
        """Return whether a change replaces words by words, so that no spacing has to be guessed."""
        touched = [*self.written[start:end], *words]
        return start < end and bool(words) and all(word[0].isalnum() for word in touched)

    def _spans(self) -> list[tuple[int, int]] | None:
        """Return each token's place in the raw line, or None if the tokeniser altered one."""
        if not self._is_raw:
            return None
        spans, end = [], 0
        for token in map(unescape, self.written):
            start = end + self.text.startswith(" ", end)
            if not self.text.startswith(token, start):
                return None
            end = start + len(token)
            spans.append((start, end))
        return spans

    def _cased(
        self, words: list[str], start: int, end: int, capitalised: frozenset[str] | None
    ) -> list[str]:
        """Return the words that replace some tokens, in the case that their place asks for."""
        old = self.written[start:end]
        if not (old and words):
            return words
        if len(old[0]) > 1 and old[0].isupper() and self.text.isupper():
            return [word.upper() for word in words]
        is_initial = starts_sentence(self.written, start)
        if capitalised is None or not (is_initial or len(old) > 1 or len(words) > 1):
            # The last word of a phrase is most often its noun.
            ends_in_noun = old[-1][0].isupper() and not (is_initial and len(old) == 1)
            capitalised = frozenset(words[-1:] if ends_in_noun else ())
        has_capitals = self.text != self.text.lower()
        kept = dict(zip(self.tokens[start:end], old, strict=True)) if not is_initial else {}
        cased = [
            kept.get(word, _capitalised(word) if has_capitals and word in capitalised else word)
            for word in words
        ]
        if is_initial and old[0][0].isupper():
            cased[0] = _capitalised(cased[0])
        return cased


def _differences(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    """Return the old and new range of each change. An addition or a loss takes in a neighbour."""
    changes: list[tuple[int, int, int, int]] = []
    done = 0
    for kind, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if kind == "equal":
            continue
        if kind != "replace" and end < len(old) and old[end][0].isalnum():
            end, last = end + 1, last + 1
        elif kind != "replace" and start > done:
            start, first = start - 1, first - 1
        changes.append((start, end, first, last))
        done = end
    return changes
