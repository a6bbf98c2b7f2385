"""A draft gets back what its engine could not carry: placeholders, letters, and numbers' forms.

One that loops, is cut off, is untranslated, or has lost something for good is given up.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os.path import commonprefix

from moses_ext.translating.drafts.engine import LOST, Drafter
from moses_ext.translating.raw.casing import is_headline
from moses_ext.translating.raw.pieces import WORD
from moses_ext.translating.raw.source import SourceSentence

_STAND_IN_LETTERS = "XQZY"
_LOST_LETTERS = "äöüéèêàâçîôœáíóúñåæøšžčł"  # A model's subwords may lack their capitals.
_LEAST_KNOWN_START = 4
_LETTER = r"[^\W\d_]"
_LOST_INITIAL = re.compile(rf"(?<!{_LETTER}){LOST}({_LETTER}+)")
_NUMBER = re.compile(r"\d+(?:[.,\u00a0\u202f]\d+)*")
# Words that stand three times in a row, or a part of a word that stands four times.
_LOOP = re.compile(r"\b(\w.{2,60}?)(?:[ ,-]+\1\b){2,}|(\w{3,20}?)\2{3,}")
_LEAST_LENGTH, _LENGTH_SLACK = 0.6, 15  # Of a draft, against its source's characters.
_MOST_LENGTH = 2.5
# A draft is untranslated if so many of its small words, and this share of them, are the source's.
_COPIED_WORDS, _COPIED_SHARE = 4, 0.6
_DOUBLE_QUOTE = re.compile('["„“”«»]')


@dataclass(frozen=True)
class Request:
    """A request is a sentence as an engine gets it."""

    sentence: SourceSentence
    text: str
    names: dict[int, str]  # What stands in the text for each code, by the place of its token.

    @classmethod
    def of(
        cls, sentence: SourceSentence, drafter: Drafter, is_translated: Callable[[str], bool]
    ) -> "Request":
        """Return the request for a sentence. `is_translated` tells small words from names."""
        text, names = sentence.text, {place: code.text for place, code in sentence.codes.items()}
        if drafter.needs_stand_ins and is_headline(sentence):
            text = _in_small_letters(text, is_translated)
        if drafter.needs_stand_ins:
            free = (
                each for each in _STAND_IN_LETTERS if not re.search(rf"{each}\d", sentence.text)
            )
            letter = next(free, "XQZ")
            names = {place: f"{letter}{n}" for n, place in enumerate(sorted(names), 1)}
        text = with_names(text, [names[place] for place in sorted(names)])
        return cls(sentence, " ".join(text.split()), names)


def _in_small_letters(headline: str, is_translated: Callable[[str], bool]) -> str:
    """Write a headline as a sentence, since models copy or garble words in capitals."""

    def written(found: re.Match[str]) -> str:
        small = found[0].lower()
        if not is_translated(re.split("['’]", small)[0]):
            return found[0]
        is_first = not any(map(str.isalpha, headline[: found.start()]))
        return small.capitalize() if is_first else small

    return re.sub(r"\w+(?:['’]\w+)?", written, headline)


def with_names(text: str, names: Sequence[str]) -> str:
    """Return a text with the names in the places of its codes, one after another."""
    remaining = iter(names)
    return re.sub(WORD, lambda _: next(remaining, ""), text)


def repaired(
    draft: str, request: Request, lost: Sequence[str], words: Sequence[str]
) -> tuple[str, list[int]] | None:
    """Return a draft with WORD for each code, and the source places of those. None gives it up.

    `lost` are the source's characters that the model lacks, and `words` the sorted vocabulary.
    """
    if _is_broken(draft, request.text):
        return None
    text = _with_lost_signs(_with_lost_letters(draft, lost, words), request.text, lost)
    if text is None or WORD in text or (coded := _with_codes(text, request.names)) is None:
        return None
    text, places = coded
    sentence = request.sentence
    text = _with_numbers(_with_special_forms(text, sentence), sentence)
    if is_headline(sentence):
        text = text.upper()
    first_word = text.partition(" ")[0]
    if sentence.text[:1].isupper() and first_word.isalpha() and first_word.islower():
        text = text[0].upper() + text[1:]
    return _with_quotes(text, sentence), places


def _is_broken(draft: str, source: str) -> bool:
    is_cut_off = len(draft) + _LENGTH_SLACK < _LEAST_LENGTH * len(source) or not draft
    runs_on = len(draft) > _MOST_LENGTH * (len(source) + _LENGTH_SLACK)
    loops = _LOOP.search(draft) is not None and _LOOP.search(source) is None
    small = [word for word in re.findall(rf"{_LETTER}{{3,}}", draft) if word.islower()]
    given = set(re.findall(f"{_LETTER}+", source))
    copied = sum(word in given for word in small)
    is_copy = copied >= max(_COPIED_WORDS, _COPIED_SHARE * len(small))
    return is_cut_off or runs_on or loops or is_copy


def _known_start(word: str, words: Sequence[str]) -> int:
    """Return how many letters of a word also start a word of the sorted vocabulary."""
    place = bisect_left(words, word)
    neighbours = words[max(0, place - 1) : place + 1]
    return max((len(commonprefix([word, other])) for other in neighbours), default=0)  # noqa: RUF071, RUF100


def _with_lost_letters(draft: str, lost: Sequence[str], words: Sequence[str]) -> str:
    """Restore the capital that a word starts with, as the Ä of "Ärzte"."""

    def restored(found: re.Match[str]) -> str:
        rest = found[1]
        lengths = {
            letter: max(
                _known_start(each + rest.lower(), words) for each in (letter, letter.upper())
            )
            for letter in _LOST_LETTERS
        }
        best = max(lengths, key=lengths.__getitem__)
        is_known = lengths[best] >= min(_LEAST_KNOWN_START, 1 + len(rest))
        # A sign of the source may stand before a word too, as in "µg".
        is_spare = draft.count(LOST) > len(lost) or lengths[best] > _LEAST_KNOWN_START
        return best.upper() + rest if is_known and is_spare else found[0]

    return _LOST_INITIAL.sub(restored, draft)


def _with_lost_signs(draft: str, source: str, lost: Sequence[str]) -> str | None:
    """Put the source's signs in the remaining gaps, each where the same text follows it."""
    before, *rest = draft.split(LOST)
    if len(rest) != len(lost):
        return None
    plain, waiting, done = unicodedata.normalize("NFKC", source), [], 0
    for sign in lost:
        done = plain.find(sign, done) + len(sign)
        waiting.append((sign, plain[done:].replace(" ", "")))
    for after in rest:
        shared = [len(commonprefix([after.replace(" ", ""), text])) for _, text in waiting]  # noqa: RUF071, RUF100
        before += waiting.pop(shared.index(max(shared)))[0] + after
    return before


def _with_codes(draft: str, names: dict[int, str]) -> tuple[str, list[int]] | None:
    """Replace each code's name by WORD. Codes of one name keep their order."""
    if not names:
        return draft, []
    waiting = dict(sorted(names.items()))
    places = []

    def replaced(found: re.Match[str]) -> str:
        places.append(next((place for place, name in waiting.items() if name == found[0]), -1))
        waiting.pop(places[-1], None)
        return WORD

    longest_first = sorted(filter(None, names.values()), key=len, reverse=True)
    pattern = "|".join(
        re.escape(name) + (r"(?!\d)" if name[-1].isdigit() else "") for name in longest_first
    )
    text = re.sub(pattern, replaced, draft) if pattern else draft
    return None if waiting or -1 in places else (text, places)


def _with_special_forms(draft: str, sentence: SourceSentence) -> str:
    """Restore words such as m² and µg, which a model's subwords turn into plainer characters."""
    found = re.findall(r"[^\W\d]+|…", sentence.text)
    forms = {unicodedata.normalize("NFKC", word): word for word in found}
    changed = [
        re.escape(plain) for plain, word in forms.items() if plain != word and not word.isdigit()
    ]
    if not changed:
        return draft
    pattern = rf"(?:(?<!{_LETTER})|(?=\W))(?:{'|'.join(changed)})(?!\w)"
    return re.sub(pattern, lambda plain: forms[plain[0]], draft)


def _with_numbers(draft: str, sentence: SourceSentence) -> str:
    """Write each number as the target language does, whatever separators the engine gave it."""
    forms: dict[str, list[tuple[str, str | None]]] = {}
    for forced in (each for each in sentence.forced if each.kind == "number"):
        written = _NUMBER.findall(sentence.raw(forced.tokens))
        for old, new in zip(written, _NUMBER.findall(forced.text), strict=False):
            # A number after a name may be its version, which the engine rightly leaves alone.
            forms.setdefault(_digits(old), []).append((new, None if forced.name is None else old))
    seen: Counter[str] = Counter()

    def restored(found: re.Match[str]) -> str:
        digits = _digits(found[0])
        if digits not in forms:
            return found[0]
        if found[0] in (form for pair in forms[digits] for form in pair):
            return found[0]
        seen[digits] += 1
        return forms[digits][(seen[digits] - 1) % len(forms[digits])][0]

    def joined(found: re.Match[str]) -> str:
        return found[0].replace(" ", "") if _digits(found[0]) in forms else found[0]

    return _NUMBER.sub(restored, re.sub(r"(?<![\d.,])\d{1,3}(?: \d{3})+(?!\d)", joined, draft))


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number)


def _with_quotes(draft: str, sentence: SourceSentence) -> str:
    """Give a draft the quotation marks that the source's would become, if it has as many."""
    marks = [f.text for f in sentence.forced if f.is_pinned and _DOUBLE_QUOTE.fullmatch(f.text)]
    if len(marks) != len(_DOUBLE_QUOTE.findall(draft)):
        return draft
    remaining = iter(marks)
    return _DOUBLE_QUOTE.sub(lambda _: next(remaining), draft)
