"""Raw text is paraphrased in tokens, and the new words are written back into the line itself.

All that a paraphrase leaves alone therefore keeps its case, its quotation marks and its spacing.
An address, a placeholder or a tag becomes one token that no lexicon has.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from moses_ext.languages.grammar import MARKUP, PLACEHOLDER, STAND_INS, Part
from moses_ext.paraphrase.task import Paraphrase
from moses_ext.text.escapes import unescape
from moses_ext.text.normalise import normalise
from moses_ext.text.raw_or_tokens import looks_tokenised
from moses_ext.text.recase import Recaser
from moses_ext.text.tokenise import tokenise
from moses_ext.text.truecase import lower
from moses_ext.translating.raw.protect import protect
from phrase_tables.lexica.lexicon import Lexicon

_BEFORE_A_SENTENCE = frozenset([".", "!", "?", ":", "&quot;", "„", "»", "“", "‚"])
_QUOTES = frozenset(["&quot;", "„", "“", "”", "«", "»"])
_CLOSING_MARKS = frozenset(",.;:!?)")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
_LETTER_WITH_ACCENTS = re.compile(r"\S[\u0300-\u036f]*")

_Span = tuple[int, int]
_Difference = tuple[str, int, int, int, int]  # As `SequenceMatcher.get_opcodes` gives it.


def is_lowercased(lexicon: Lexicon) -> bool:
    """Return whether the lexicon was built from lowercased text."""
    return all(source == source.lower() for source in lexicon.sources)


def seems_raw(lines: Sequence[str]) -> bool:
    """Return whether a text is raw. One that could be either is, since that protects more of it."""
    return not looks_tokenised(lines)


def starts_sentence(tokens: Sequence[str], position: int) -> bool:
    """Return whether a token's capital may come from its place alone."""
    is_first_word = not any(t[0].isalnum() and t[0] != MARKUP for t in tokens[:position])
    return is_first_word or tokens[position - 1] in _BEFORE_A_SENTENCE


def capitalised(word: str) -> str:
    """Return the word with a capital, and otherwise as it is."""
    return word[:1].upper() + word[1:]


def _plain(text: str) -> str:
    return normalise(_CONTROL.sub("", text))


def _raw_tokens(line: str, lang: str) -> tuple[list[str], list[_Span]]:
    """Return a raw line's tokens, and where each stands in it."""
    texts: list[str] = []
    places: list[_Span] = []  # One for each character of the tokens.
    done = 0
    for piece in protect([line]):
        text = piece if isinstance(piece, str) else piece.text
        if isinstance(piece, str) or text.isspace():
            texts.append(text)
            for letter in _LETTER_WITH_ACCENTS.finditer(line, done, done + len(text)):
                size = 1 if letter[0].isalnum() and letter[0].isascii() else len(_plain(letter[0]))
                places += [letter.span()] * size
        else:
            token = f"{PLACEHOLDER if piece.role == 'word' else MARKUP}{len(texts)}"
            texts.append(f" {token} ")
            start = done + len(text) - len(text.lstrip())
            places += [(start, start + len(text.strip()))] * len(token)
        done += len(text)
    tokens = tokenise(_plain("".join(texts)), lang).split()
    lengths = [len(unescape(token)) for token in tokens]
    if sum(lengths) != len(places):  # Normalising joined letters, as it does in Korean.
        return [], []
    spans, done = [], 0
    for length in lengths:
        spans.append((places[done][0], places[done + length - 1][1]))
        done += length
    return tokens, spans


class WrittenLine:
    """A written line knows its tokens, in the case that the models have, and where each stands."""

    def __init__(self, line: str, lang: str, *, is_raw: bool, lowercase: bool) -> None:
        self.text, self._lang, self._is_raw, self._lowercase = line, lang, is_raw, lowercase
        if is_raw:
            self.written, self._spans = _raw_tokens(line, lang)
        else:
            self._spans = [found.span() for found in re.finditer(r"\S+", line)]
            self.written = line.split()
        self.tokens = [lower(token) for token in self.written] if lowercase else self.written

    def reworded(self, paraphrase: Paraphrase) -> str:
        """Return the line with a paraphrase's changes, or unchanged if a protected item is lost."""
        new = paraphrase.text.split(" ")
        if not self.tokens or _stand_ins(new) != _stand_ins(self.tokens):
            return self.text
        parts = paraphrase.parts or list(self._parts(new))
        pieces = [self.text[: self._spans[0][0]], self._text_of(parts[0])]
        for before, part in pairwise(parts):
            pieces += [self._gap(before, part), self._text_of(part)]
        return "".join([*pieces, self.text[self._spans[-1][1] :]])

    def _text_of(self, part: Part) -> str:
        if part.words is None:
            return self.text[self._spans[part.start][0] : self._spans[part.end - 1][1]]
        text = " ".join(part.words)
        if self._is_raw:
            text = unescape(re.sub(r" (?=[,.;:!?)](?: |$))|(?<=\() ", "", text))
        if self.text.isupper():
            return text.upper()
        return lower(text) if self.text.islower() and self._lowercase else text

    def _gap(self, before: Part, after: Part) -> str:
        """Return the white space between two parts: the line's own, where it has one for them."""
        if not self._is_raw:
            return " "
        last = before.words[-1] if before.words else self.written[before.end - 1]
        first = after.words[0] if after.words else self.written[after.start]
        were_neighbours = before.start < before.end == after.start < after.end
        if were_neighbours:
            gap = self.text[self._spans[before.end - 1][1] : self._spans[after.start][0]]
            was_mark = self.written[after.start] in _CLOSING_MARKS
            if was_mark == (first in _CLOSING_MARKS) and (gap or self._may_touch(before, after)):
                return gap
        is_opened = before.words is None and self._clings(before.end - 1, before.end)
        is_closed = after.words is None and self._clings(after.start, after.start - 1)
        return "" if first in _CLOSING_MARKS or last == "(" or is_opened or is_closed else " "

    def _clings(self, at: int, neighbour: int) -> bool:
        """Return whether a token is a quotation mark that touches one of its neighbours."""
        if self.written[at] not in _QUOTES or not 0 <= neighbour < len(self.written):
            return False
        first, second = sorted((at, neighbour))
        touches = self._spans[first][1] == self._spans[second][0]
        return touches and self.written[neighbour] not in _CLOSING_MARKS

    def _may_touch(self, before: Part, after: Part) -> bool:
        """Return whether two parts that had no space between them still need none."""
        was_opening = before.words is not None and not self.written[before.end - 1][-1].isalnum()
        was_closing = after.words is not None and not self.written[after.start][0].isalnum()
        return not (was_opening or was_closing)

    def _parts(self, new: list[str]) -> Iterator[Part]:
        """Compare the tokens with a new wording, and give its new words their case."""
        cased: Sequence[str] = ()
        for kind, start, end, first, last in _differences(self.tokens, new):
            old, words = self.written[start:end], new[first:last]
            if kind == "equal":
                yield Part(start, end)
            elif words:
                if self._lowercase and len(old) == len(words):
                    pairs = zip(old, words, strict=True)
                    words = [capitalised(word) if was[0].isupper() else word for was, word in pairs]
                elif self._lowercase:
                    cased = cased or self._recased(new)
                    words = list(cased[first:last])
                if old and old[0][0].isupper() and starts_sentence(self.written, start):
                    words[0] = capitalised(words[0])
                yield Part(start, end, words)

    def _recased(self, new: list[str]) -> list[str]:
        """Return a wording in which a word of the line keeps its case, and new nouns get theirs."""
        inner = range(1, len(self.tokens))
        known = {self.tokens[at]: self.written[at] for at in inner}
        guesses = Recaser(self._lang)(new)
        return [known.get(word, guess) for word, guess in zip(new, guesses, strict=True)]


def _differences(old: Sequence[str], new: Sequence[str]) -> Iterator[_Difference]:
    """Compare two wordings between their stand-ins, so that each of those counts as kept."""
    start, first = 0, 0
    ends = ([at for at, x in enumerate(side) if x.startswith(STAND_INS)] for side in (old, new))
    for end, last in [*zip(*ends, strict=True), (len(old), len(new))]:
        one, other = list(old[start:end]), list(new[first:last])
        if start == 0 and one and other and one[0] != other[0]:
            one[0], other[0] = "<", ">"  # No token is spelt so. Both words must change their case.
        matcher = SequenceMatcher(None, one, other, autojunk=False)
        for kind, a, b, c, d in matcher.get_opcodes():
            yield kind, start + a, start + b, first + c, first + d
        if end < len(old):
            yield "equal", end, end + 1, last, last + 1
        start, first = end + 1, last + 1


def _stand_ins(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if token.startswith(STAND_INS)]
