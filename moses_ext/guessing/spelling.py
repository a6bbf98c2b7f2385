"""A small system translates words letter by letter, as from "hepatisch" to "hepatic".

It is trained on the glossary's pairs that are spelled alike (Durrani et al. 2014), with the same
programs as any other system.
"""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from moses_base.writer import write_lines
from moses_ext.decoder.backends.opening import open_decoder
from moses_ext.decoder.ini.ini import standard_ini
from moses_ext.guessing import Guesses
from moses_ext.lm.binarize import binarize_lm
from moses_ext.lm.estimate import train_lm
from phrase_tables.glossary import Glossary, best_shares
from phrase_tables.training.train import PHRASE_TABLE, train

_LM = "letters.blm"
SPELLER_FILES = (PHRASE_TABLE, _LM)

_SHORTEST_WORD = 4
_LONGEST_WORD = 30
_LEAST_SIMILARITY = 0.55
_LEAST_PROBABILITY = 0.05
_FEWEST_EXAMPLES = 50
_GUESSES = 20
_PIECE_LENGTH = 5
_LM_ORDER = 5
_LM_WORDS = 200_000
_SHARPNESS = 1.5
_WEIGHTS = {
    "TranslationModel0": [0.15, 0.05, 0.45, 0.1],
    "LM0": [0.3],
    "WordPenalty0": [-0.6],
    "PhrasePenalty0": [-0.2],
}
_SEARCH = {"search-algorithm": ["1"], "cube-pruning-pop-limit": ["25"]}


def is_spelled(word: str) -> bool:
    """Return whether a token is a word of a usual length, made of letters and hyphens."""
    return _SHORTEST_WORD <= len(word) <= _LONGEST_WORD and word.replace("-", "").isalpha()


def _letters(word: str) -> str:
    return " ".join(f"^{word}$")


def _letter_links(target: str, source: str) -> str:
    edits = Levenshtein.opcodes(f"^{target}$", f"^{source}$")
    spans = [(range(e.src_start, e.src_end), range(e.dest_start, e.dest_end)) for e in edits]
    return " ".join(f"{i}-{j}" for one, other in spans for i, j in zip(one, other, strict=False))


def _look_related(word: str, other: str) -> bool:
    similarity = Levenshtein.normalized_similarity(word, other, processor=str.casefold)
    return similarity >= _LEAST_SIMILARITY


def _examples(glossary: Glossary) -> list[tuple[str, str]]:
    """Return the pairs of a target word and a source word that look related."""
    related = {
        (pair.target, pair.source)
        for pair in glossary.pairs
        if min(pair.direct, pair.inverse) >= _LEAST_PROBABILITY
        and is_spelled(pair.source)
        and is_spelled(pair.target)
        and _look_related(pair.source, pair.target)
    }
    # Names are the same in both languages, and would teach little but copying.
    return sorted((target, source) for target, source in related if target != source)


def _guesses(word: str, scored: Iterable[tuple[str, float]]) -> Guesses:
    spelled = [(text.replace(" ", ""), score) for text, score in scored]
    whole = [(text[1:-1], score) for text, score in spelled if text[:1] + text[-1:] == "^$"]
    words = [(other, score) for other, score in whole if is_spelled(other)]
    top = max((score for _, score in words), default=0.0)
    shares = best_shares(((w, math.exp(_SHARPNESS * (s - top))) for w, s in words), _GUESSES)
    # With enough changes, the system can turn any word into a real one.
    return [(other, share) for other, share in shares if _look_related(word, other)]


def train_speller(glossary: Glossary, known: Counter[str], folder: Path, threads: int) -> bool:
    """Write a speller's files, unless the languages share too few words. Return whether it did.

    It spells the glossary's target words in the source language, of which `known` are words.
    """
    examples = _examples(glossary)
    if len(examples) < _FEWEST_EXAMPLES:
        return False
    targets, sources, links, vocabulary, lm = (
        folder / name for name in ("targets", "sources", "links", "vocabulary", "lm.arpa")
    )
    write_lines(targets, (_letters(target) for target, _ in examples))
    write_lines(sources, (_letters(source) for _, source in examples))
    write_lines(links, (_letter_links(*example) for example in examples))
    write_lines(vocabulary, (_letters(w) for w, _ in known.most_common(_LM_WORDS) if is_spelled(w)))
    train(targets, sources, links, folder, max_phrase_length=_PIECE_LENGTH, threads=threads)
    train_lm(vocabulary, lm, order=_LM_ORDER, threads=threads)
    binarize_lm(lm, folder / _LM)
    return True


class Speller:
    """A speller runs the files that `train_speller` has written into a folder."""

    def __init__(self, folder: Path, threads: int) -> None:
        system = standard_ini(folder / PHRASE_TABLE, [folder / _LM], distortion_limit=0)
        self._system = system.with_weights(_WEIGHTS).with_options(_SEARCH)
        self._decoder = open_decoder(self._system, threads=threads)

    def guess(self, words: Iterable[str]) -> dict[str, Guesses]:
        """Return the spellings of some words in the other language."""
        words = list(filter(is_spelled, words))
        results = self._decoder.decode(list(map(_letters, words)), self._system, _GUESSES, True)
        return {
            word: _guesses(word, ((entry.text, entry.score) for entry in result.n_best))
            for word, result in zip(words, results, strict=True)
        }
