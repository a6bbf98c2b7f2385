"""Some words must stay whatever the lexicon says, because of where they stand."""

import re

from moses_ext.languages.german import word_classes as words
from moses_ext.languages.german.constituents import clause_around
from moses_ext.languages.german.reading import clause_before
from moses_ext.languages.grammar import Sentence

_FIXED_PHRASES = words.IDIOMS | words.ADVERBIALS
_TITLES = frozenset(["herr", "herrn", "frau", "dr.", "prof.", "mr.", "mrs."])
_OPENING_MARKS = frozenset(
    ["{", "%", "$", "&lt;", "&#91;", "&amp;", "@", "#", "_", "/", "\\", "=", "@-@"]
)
_CLOSING_MARKS = frozenset(["}", "&gt;", "&#93;", "@", "_", "/", "\\", "=", "@-@"])
_LONGEST_QUOTED_NAME = 3
_MENU_MARKS = frozenset(["-", "▸", "→", "&gt;"])
# A label of a program's interface follows these, and often `auf` too.
_CONTROLS = words.word_set("""
    option befehl symbol schaltfläche dialog dialogfeld menü register registerkarte funktion feld
    markierfeld kontrollkästchen symbolleiste eigenschaft methode""")
_LONGEST_LABEL = 2
# With one of these, a phrase such as `zur Verfügung` or `in Frage` is a part of the predicate.
_LIGHT_VERB = re.compile(
    "(ge)?(steh|stand|stell|bring|brach|komm|kam|nehm|nimm|nahm|nomm|setz|zieh|zog|tret|tritt|trat)"
    "(e|en|t|te|ten)?"
)


def is_protected(sentence: Sentence, start: int, end: int) -> bool:
    """Return whether the tokens belong to a placeholder, a tag, a name, a label or an idiom."""
    before = sentence.at(start - 1)
    if before in _OPENING_MARKS or before in _TITLES or sentence.at(end) in _CLOSING_MARKS:
        return True
    wider_spans = (start - 1, end), (start, end + 1), (start - 2, end), (start, end + 2)
    for first, last in wider_spans:
        if " ".join(map(sentence.at, range(first, last))) in _FIXED_PHRASES:
            return True
    if _is_quoted_name(sentence, start, end) or _is_label(sentence, start, end):
        return True
    if _is_in_the_predicate(sentence, end - 1):
        return True
    return any(letter.isupper() for letter in sentence.written[start][1:])


def _is_in_the_predicate(sentence: Sentence, noun: int) -> bool:
    if sentence.tags[noun] != "N" or sentence.at(noun - 1) not in ("in", "zur", "unter", "außer"):
        return False
    return any(map(_LIGHT_VERB.fullmatch, clause_around(sentence, noun)))


def _is_quoted_name(sentence: Sentence, start: int, end: int) -> bool:
    """Return whether the tokens are among a few words in quotation marks, as a title is."""
    for first in range(end - _LONGEST_QUOTED_NAME, start + 1):
        for last in range(end, first + _LONGEST_QUOTED_NAME + 1):
            if sentence.at(first - 1) in words.QUOTES and sentence.at(last) in words.QUOTES:
                return all(token[0].isalnum() for token in sentence.lower[first:last])
    return False


def _is_label(sentence: Sentence, start: int, end: int) -> bool:
    """Return whether the tokens may be the label of a button or a menu."""
    beside = [*clause_before(sentence, start)[-_LONGEST_LABEL:], sentence.at(end)]
    if "wählen" in sentence.lower[:start] and not _MENU_MARKS.isdisjoint(beside):
        return True
    if words.is_function_word(sentence.at(start)):
        return False
    for first in range(start, start - _LONGEST_LABEL, -1):
        before = sentence.at(first - 1)
        is_clicked = before == "auf" and any("klick" in token for token in sentence.lower)
        if before in _CONTROLS or is_clicked:
            return sentence.written[first][0].isupper()
        if words.is_fixed(before):
            break
    return False
