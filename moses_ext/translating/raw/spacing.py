"""A translation is spaced by its language's rules, but what was copied keeps its own spacing."""

from collections.abc import Sequence
from itertools import pairwise

from moses_ext.languages.record import Language
from moses_ext.text.detokenise import spaces_before
from moses_ext.translating.raw.casing import TargetWord, copied_from
from moses_ext.translating.raw.source import STAND_IN, SourceSentence

_NO_BREAK = "\xa0"
_NO_BREAK_SPACES = frozenset("\xa0\u2007\u202f")
# The space around these depends on the language, so the source's spacing is not copied.
_SPACED_BY_LANGUAGE = frozenset("%‰°$€£;:!?«»")
_HUGGING = frozenset("()[]\"'„“”‚‘’«».,;:!?…")
_SPACED_AS = {"code": STAND_IN, "opening": "(", "closing": ")"}


def _kind(word: TargetWord) -> str:
    return word.forced.kind if word.forced else ""


def gaps_before(words: Sequence[TargetWord], source: SourceSentence, lang: Language) -> list[str]:
    """Return the white space before each word."""
    spaces = spaces_before([_SPACED_AS.get(_kind(word), word.text) for word in words], lang)
    gaps = [""]
    for (left, right), is_spaced in zip(pairwise(words), spaces[1:], strict=True):
        gap = _gap(left, right, is_spaced, source, lang)
        gaps.append(_unbreakable(left, right, source, lang) if gap == " " else gap)
    return gaps[: len(words)]


def _were_neighbours(left: TargetWord, right: TargetWord) -> bool:
    return bool(left.sources) and left.sources[-1] + 1 in right.sources


def _gap(
    left: TargetWord, right: TargetWord, is_spaced: bool, source: SourceSentence, lang: Language
) -> str:
    """Return the gap between two words. `is_spaced` is what the language's rules say."""
    if _kind(left) == "opening" or _kind(right) == "closing":
        mark = left.text if _kind(left) == "opening" else right.text
        return _NO_BREAK if mark in lang.spaced_marks else ""
    if right.forced and right.text in ("...", "…"):
        return source.gap(right.sources[0])
    if _were_neighbours(left, right) and _keeps_spacing(left, right, source):
        return source.gap(left.sources[-1] + 1)
    # A slash or the like must not run into an address.
    is_beside_code = "code" in (_kind(left), _kind(right))
    hugs = left.text in _HUGGING or right.text in _HUGGING or right.text in _SPACED_BY_LANGUAGE
    return " " if is_spaced or (is_beside_code and not hugs) else ""


def _unbreakable(
    left: TargetWord, right: TargetWord, source: SourceSentence, lang: Language
) -> str:
    """Return a no-break space where the source or the language has one, or else a plain space."""
    if _were_neighbours(left, right) or _kind(left) == "number":
        written = source.gap(left.sources[-1] + 1)
        if written in _NO_BREAK_SPACES:
            return written
    return _NO_BREAK if right.text in lang.spaced_marks and _kind(right) != "opening" else " "


def _keeps_spacing(left: TargetWord, right: TargetWord, source: SourceSentence) -> bool:
    """Return whether two words that were neighbours keep the gap that they had."""
    place = left.sources[-1] + 1
    copies = [
        word for word in (left, right) if word.forced or copied_from(word, source) is not None
    ]
    if not copies:
        return False
    for word, at in ((left, place - 1), (right, place)):
        # In %H:%M or `a :: b`, a sign is no punctuation.
        is_punctuation = not source.gap(at) and source.gap(at + 1)
        if word.text in _SPACED_BY_LANGUAGE and (word.text not in ":?!" or is_punctuation):
            return False
        if word.text in _SPACED_BY_LANGUAGE and not source.gap(at) + source.gap(at + 1):
            return word in copies
    if source.gap(place) and _is_stray_space(source, place):
        return False
    if len(copies) == 2 or any(word.text[:1] in ("'", "’") for word in copies):
        return True
    # A sign or a code stays joined to the translation of the word that it touched.
    others = [
        (word, source.written[n])
        for word, n in ((left, place - 1), (right, place))
        if word not in copies
    ]
    if not all(word.text[:1].isalnum() and origin[:1].isalnum() for word, origin in others):
        return False
    return any(
        _kind(word) in _SPACED_AS or not (word.text in _HUGGING or any(map(str.isalnum, word.text)))
        for word in copies
    )


def _is_stray_space(source: SourceSentence, place: int) -> bool:
    """Text from a PDF has a space on one side of a sign, as in "mg/ kg" and "it’ s"."""
    before, after = source.written[place - 1 : place + 1]
    is_joined = before == "/" or (before in ("'", "’") and len(after) <= 2)
    return (is_joined and not source.gap(place - 1)) or (before == "+" and after.isdigit())
