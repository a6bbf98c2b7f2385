"""A glossary finds the terms of a sentence whose translation is fixed."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from moses_ext.languages import language
from moses_ext.text.normalise import normalise
from moses_ext.translating.raw.pieces import Span

_LONGEST_ACRONYM = 5
_MOST_FORMS = 12
_SPACED_WORD = re.compile(r" ?(?:\w+|\S)")


class Choice(NamedTuple):
    """The decoder may choose one of several forms of a term."""

    scored: str  # What its language model gets to see.
    text: str


class _Entry(NamedTuple):
    translation: str
    is_plural: bool


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


class Glossary:
    """A term matches whole tokens in any case, but an acronym, such as IT, only as written.

    Of two entries for one term, the first counts. `is_known` tells whether the system's language
    models have a word. Only such forms of a translation are used.
    """

    def __init__(
        self,
        entries: Iterable[tuple[str, str]] = (),
        languages: tuple[str, str] = ("", ""),
        is_known: Callable[[str], bool] = lambda word: False,
    ) -> None:
        source, self._target = map(language, languages)
        self._is_known = is_known
        self._entries: dict[str, _Entry] = {}
        pairs = [(normalise(term).replace("’", "'"), normalise(text)) for term, text in entries]
        for is_plural in (False, True):
            for term, translation in pairs:
                is_acronym = term.isupper() and len(term) <= _LONGEST_ACRONYM
                # Where nouns have capitals, a translation without any has no plural.
                is_noun = not (self._target.find_nouns and translation.islower())
                plurals = source.term_forms(term, True) if is_plural and is_noun else ()
                for form in plurals if is_plural else [term]:
                    key = form if is_acronym else _folded(form)
                    self._entries.setdefault(key, _Entry(translation, is_plural))
        self._longest = max(map(len, self._entries), default=0)

    def matches(self, words: Sequence[str]) -> Iterator[tuple[Span, list[Choice]]]:
        """Yield each term's range of words with its forms. The longest term wins.

        A word starts with a space if one was written before it.
        """
        first = 0
        while self._longest and first < len(words):
            match, written = None, ""
            for last in range(first, len(words)):
                written = (written + words[last]).lstrip()
                if len(written) > self._longest:
                    break
                if found := self._entries.get(written) or self._entries.get(_folded(written)):
                    match = Span(first, last + 1), found
            if match:
                yield match[0], self._choices(*match[1])
            first = match[0].end if match else first + 1

    def is_followed(self, source: str, translation: str) -> bool:
        """Return whether a translation of raw text has some form of each of its terms."""
        if not self._entries:
            return True
        words = _SPACED_WORD.findall(normalise(source).replace("’", "'"))
        return all(
            any(_folded(choice.text) in _folded(translation) for choice in choices)
            for _, choices in self.matches(words)
        )

    def _choices(self, translation: str, is_plural: bool) -> list[Choice]:
        """Return the forms that may be used, the plainest first."""
        given = set(translation.split())
        forms = [
            form
            for form in self._target.term_forms(translation, is_plural)
            if all(map(self._is_known, set(form.split()) - given))
        ]
        is_inflected = is_plural and bool(forms)
        forms = list(dict.fromkeys(forms if is_inflected else [translation, *forms]))[:_MOST_FORMS]
        choices = [Choice(form, form) for form in forms]
        # A language model that has hardly seen a noun cannot choose its article: "des Bürste".
        alike = self._target.noun_like(translation, is_inflected)
        if alike and self._is_known(alike) and alike not in forms:
            choices.append(Choice(alike, forms[0]))
        return choices
