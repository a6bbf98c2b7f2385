"""A guesser gives a system table entries for the unknown words of whatever it translates.

The entries fill the system's table `GuessModel0`, a decoding path with tuned weights of its own. A
word's entries never depend on the text around it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import numpy as np

from moses_base.archive import Format, as_array, from_array
from moses_base.scratch import scratch_folder
from moses_ext.guessing import Guesses
from moses_ext.guessing.inflection import Inflector, learn_rules
from moses_ext.guessing.joining import KNOWN_TRANSLATIONS, Clues, guess_words, table_entries
from moses_ext.guessing.spelling import SPELLER_FILES, Speller, train_speller
from moses_ext.guessing.vocabulary import Vocabulary, vocabulary_arrays
from phrase_tables.glossary import Glossary

GUESS_TABLE = "GuessModel0"

_FORMAT = Format("moses-ext guesser", 1, "is no guesser of unknown words; adapt the system again")
_NAME_SHARE = 0.2
_PATTERNS = {"{0}{1}": 0.3, "{0}-{1}": 0.2, "{0} {1}": 0.1}
_PENALTY = math.exp(-1)  # Each entry's last score. Its weight sets guesses against other entries.
_FAMILIAR_COUNT = 10
_LONGEST_WORD = 100
_MOST_REMEMBERED = 100_000


def write_guesser(
    path: Path,
    glossary: Glossary,
    vocabulary: Counter[str],
    factors: Sequence[Mapping[str, str]],
    threads: int,
) -> None:
    """Store a guesser that knows the glossary, and whose guesses favour the target `vocabulary`.

    `factors` give target words their further factors, such as classes.
    """
    backwards = glossary.turned_round()
    known = backwards.sources_by_target(KNOWN_TRANSLATIONS)
    data = {
        "sources": sorted(glossary.source_counts),
        "familiar": sorted(w for w, n in glossary.target_counts.items() if n >= _FAMILIAR_COUNT),
        "known": known,
        "rules": list(learn_rules(known).items()),
    }
    arrays = {name: as_array(value) for name, value in data.items()}
    arrays |= vocabulary_arrays(vocabulary, factors)
    with scratch_folder() as folder:
        if train_speller(backwards, vocabulary, folder, threads):
            arrays |= {name: np.fromfile(folder / name, np.uint8) for name in SPELLER_FILES}
    _FORMAT.save(path, {}, arrays)


class Guesser:
    """A guesser loads its clues at the first unknown word. `resources` frees them."""

    def __init__(self, path: Path, resources: ExitStack, threads: int) -> None:
        self._path, self._resources, self._threads = path, resources, threads
        self._entries: dict[str, list[str]] = {}
        with _FORMAT.open(path) as arrays:
            self._known_words = frozenset(from_array(arrays["sources"]))

    @cached_property
    def _loaded(self) -> tuple[Clues, Vocabulary]:
        with _FORMAT.open(self._path) as arrays:
            known: dict[str, Guesses] = from_array(arrays["known"])
            rules = {tuple(change): found for change, found in from_array(arrays["rules"])}
            speller = None
            if SPELLER_FILES[0] in arrays:
                folder = self._resources.enter_context(scratch_folder())
                for name in SPELLER_FILES:
                    arrays[name].tofile(folder / name)
                speller = Speller(folder, self._threads)
            inflector, vocabulary = Inflector(known, rules), Vocabulary(arrays)
            familiar = frozenset(from_array(arrays["familiar"]))
        # Without counts of parts, only words with a hyphen are split.
        clues = Clues(known, inflector, speller, Counter(), vocabulary, _PATTERNS, _NAME_SHARE)
        return clues._replace(familiar=familiar), vocabulary

    def _is_unknown(self, word: str) -> bool:
        is_word = word.replace("-", "").isalnum() and any(map(str.isalpha, word))
        return is_word and len(word) <= _LONGEST_WORD and word not in self._known_words

    def entries(self, words: Iterable[str]) -> dict[str, list[str]]:
        """Return the lines of the table for those of the words that are unknown."""
        unknown = list(filter(self._is_unknown, dict.fromkeys(words)))
        if len(self._entries) > _MOST_REMEMBERED:
            self._entries.clear()
        if new := [word for word in unknown if word not in self._entries]:
            self._entries |= self._guessed(new)
        return {word: self._entries[word] for word in unknown if self._entries[word]}

    def _guessed(self, words: Sequence[str]) -> dict[str, list[str]]:
        clues, vocabulary = self._loaded
        parts = filter(self._is_unknown, (part for word in words for part in _parts(word)))
        guessed = guess_words(list(dict.fromkeys([*words, *parts])), clues)
        lines: dict[str, list[str]] = {word: [] for word in words}
        confidences = {word: dict(guessed[word]) for word in words if word in guessed}
        for entry in table_entries(confidences, Counter()):
            target = " ".join(map(vocabulary.with_factors, entry.target.split(" ")))
            entry = entry._replace(target=target, scores=(*entry.scores, _PENALTY))
            lines[entry.source].append(str(entry))
        return lines


def _parts(word: str) -> Iterable[str]:
    """Yield all that a word with hyphens is split into, from its end."""
    while "-" in word.strip("-"):
        word, _, head = word.strip("-").rpartition("-")
        yield from (word, head)
