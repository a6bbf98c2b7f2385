"""The words of a sentence show which sense a word has there. synonyms.txt names them as cues.

    word      stands anywhere in the sentence; `*` is any letters
    word_     stands just before the old phrase, and `word__` two tokens before it
    _word     stands just after it, and `__word` two tokens after it

Beyond either end of the sentence there is a period. A name in capitals stands for a set of words.
Beside the phrase it may also be a part of speech: NOUN, ADJECTIVE, VERB or NUMBER.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from moses_ext.paraphrase.german import words

if TYPE_CHECKING:
    from moses_ext.paraphrase.german.reading import Reader, Sentence

CLOSED_SETS: Mapping[str, Iterable[str]] = {
    "AUXILIARY": words.AUXILIARIES,
    "DETERMINER": words.DETERMINERS,
    "PREPOSITION": words.PREPOSITIONS,
    "SUBJECT": words.SUBJECTS,
}

_PARTS_OF_SPEECH: Mapping[str, Callable[["Reader", "Sentence", int], bool]] = {
    "NOUN": lambda reader, sentence, at: reader.may_be_noun(sentence, at),
    "ADJECTIVE": lambda reader, sentence, at: reader.is_a(
        sentence.at(at), "attributive", "predicative"
    ),
    "VERB": lambda reader, sentence, at: reader.is_finite(sentence.at(at)),
    "NUMBER": lambda _, sentence, at: words.is_number(sentence.at(at)),
}


class _Cues(NamedTuple):
    offset: int  # Tokens before the phrase count from -1 and those after it from 1; 0 is any.
    words: frozenset[str]
    pattern: re.Pattern[str] | None  # For the words that have a `*`.
    parts_of_speech: tuple[str, ...]

    def has(self, word: str) -> bool:
        return word in self.words or bool(self.pattern and self.pattern.fullmatch(word))


class Condition:
    """A condition holds if the sentence has one of its cues or, with `wanted` off, has none."""

    def __init__(self, cues: Iterable[str], sets: Mapping[str, Iterable[str]], wanted: bool):
        self._wanted = wanted
        by_offset: dict[int, set[str]] = defaultdict(set)
        for cue in cues:
            name, offset = cue.strip("_"), len(cue.rstrip("_")) - len(cue.lstrip("_"))
            if name.isupper() and name not in _PARTS_OF_SPEECH:
                by_offset[offset].update(sets[name])
            else:
                by_offset[offset].add(name)
        self._cues = [_compiled(offset, names) for offset, names in by_offset.items()]

    def holds(self, reader: "Reader", sentence: "Sentence", start: int, end: int) -> bool:
        """Return whether it holds for the tokens from `start` up to `end`."""

        def is_found(cues: _Cues) -> bool:
            if cues.offset == 0:
                return any(map(cues.has, [*sentence.lower[:start], *sentence.lower[end:]]))
            at = cues.offset + (start if cues.offset < 0 else end - 1)
            tests = (_PARTS_OF_SPEECH[name] for name in cues.parts_of_speech)
            return cues.has(sentence.at(at)) or any(test(reader, sentence, at) for test in tests)

        return any(map(is_found, self._cues)) == self._wanted


def _compiled(offset: int, names: set[str]) -> _Cues:
    patterns = sorted(re.escape(name).replace(r"\*", ".*") for name in names if "*" in name)
    pattern = re.compile("|".join(patterns)) if patterns else None
    return _Cues(offset, frozenset(names), pattern, tuple(sorted(names & _PARTS_OF_SPEECH.keys())))
