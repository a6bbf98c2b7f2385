"""A translation takes its capitals from the recaser, and from how the source was written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from moses_ext.languages.record import Language, Words
from moses_ext.text.address import pronoun_form
from moses_ext.text.recase import UNIT_SYMBOL, Recaser
from moses_ext.translating.raw.pieces import WORD, Link
from moses_ext.translating.raw.source import Forced, SourceSentence

_SENTENCE_END = frozenset(".:?!")
_ABBREVIATION = re.compile(r"\w\w?|[^aeiouyäöü]+|.*\d.*")  # Such as "et", "www" or "b12".


@dataclass
class TargetWord:
    """A word of the translation, unescaped. A forced range is one word, however long it is."""

    text: str
    sources: list[int]  # The source tokens that it translates.
    tokens: Sequence[str]  # What the decoder wrote for it.
    forced: Forced | None = None
    is_unknown: bool = False


def copied_from(word: TargetWord, source: SourceSentence) -> int | None:
    """Return the source token that the word repeats, if there is one."""
    small = word.text.lower()
    for place in word.sources:
        if source.lowercased[place] == small:
            return place
    return None


def _capitalised(word: str) -> str:
    keeps_case = word[:2] != word[:2].lower() or UNIT_SYMBOL.fullmatch(word)  # As "pH" does.
    return word if keeps_case else word[:1].upper() + word[1:]


def _in_capitals(text: str) -> bool:
    return text.isupper() and sum(map(str.isalpha, text)) > 1


def is_headline(source: SourceSentence) -> bool:
    """Return whether a sentence has several words, all in capitals."""
    return _in_capitals(source.text) and sum(map(_in_capitals, source.written)) > 1


def copy_case(words: Sequence[TargetWord], source: SourceSentence, recaser: Recaser | None) -> None:
    """Spell names and abbreviations as the source does, and keep its words in capitals."""
    first = next((n for n, word in enumerate(source.written) if word[:1].isalnum()), 0)
    is_in_capitals = is_headline(source)
    # These are spellings such as HIV and pH, which may also be a part of a compound.
    parts = (part for written in source.written for part in written.split("-"))
    special = {p.lower(): p for p in parts if len(p) > 1 and not (p.islower() or p.istitle())}
    for word in (word for word in words if word.forced is None):
        if recaser and "-" in word.text:
            word.text = "-".join(special.get(p.lower(), p) for p in word.text.split("-"))
        origin = copied_from(word, source)
        written = "" if origin is None else source.written[origin]
        if UNIT_SYMBOL.fullmatch(word.text):
            word.text = written or word.text
        elif is_in_capitals:
            word.text = word.text.upper()
        elif written.istitle() and not any(map(str.isdigit, written)):
            is_letter = len(written) == 1  # As in "vitamin K".
            is_common = recaser is None or (recaser.is_small(word.text.lower()) and not is_letter)
            if not is_common and (origin != first or len(written) > len("also")):
                word.text = written
        elif written and (not written.islower() or (recaser and _ABBREVIATION.fullmatch(written))):
            word.text = written
        elif len(word.sources) == 1 and word.text.isalpha():
            shouted = source.written[word.sources[0]]
            if _in_capitals(shouted) and len(word.text) <= 2 * len(shouted) - 1:
                word.text = word.text.upper()


def capitalise_names(words: Sequence[TargetWord], source: SourceSentence) -> None:
    """Give a name of several words its first capital, as in "die Europäische Kommission"."""
    is_title = all(word.istitle() for word in source.written if word.isalpha())
    for word, following in pairwise(words):
        if word.forced is None and following.text.istitle() and not is_title:
            pairs = (
                source.written[n : n + 2] for n in word.sources if n + 1 in following.sources and n
            )
            if any(first.istitle() and second.istitle() for first, second in pairs):
                word.text = _capitalised(word.text)


def start_after_headings(
    words: Sequence[TargetWord], phrases: Sequence[Link], source: SourceSentence, openers: Words
) -> None:
    """Start anew where a sentence follows its heading without a period, as from a PDF."""
    for origin, target in phrases:
        before, first, after = (["", *source.written, ""])[origin.begin : origin.begin + 3]
        is_run_on = first in openers and before.isalnum() and after.islower()
        if is_run_on and target.begin < target.end:
            words[target.begin].text = _capitalised(words[target.begin].text)


def address_politely(
    words: Sequence[TargetWord], source: SourceSentence, origin: Language, target: Language
) -> None:
    """Tell "Sie" from "sie" by the words that they translate."""
    for word in words:
        small = word.text.lower()
        if word.forced is None and small in target.polite_pronouns and origin.second_person:
            word.text = pronoun_form(small, source.written, word.sources, origin, target)


def start_sentences(words: Sequence[TargetWord], source: SourceSentence) -> None:
    """Start with a capital, also after a colon, unless the source starts small there."""

    def starts_large(place: int) -> bool:
        rest = "".join(source.written[place : place + 4])
        return not next((c for c in rest if c.isalnum() or c == WORD), "a").islower()

    needs_capital = starts_large(0)
    for word in words:
        if word.text in _SENTENCE_END:
            marks = (n for n in word.sources if source.written[n] in _SENTENCE_END)
            needs_capital = any(starts_large(n + 1) for n in marks)
        elif (word.forced and not word.forced.is_pinned) or word.text[:1].isalnum():
            word.text = _capitalised(word.text) if needs_capital else word.text
            needs_capital = False
