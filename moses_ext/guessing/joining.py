"""The guesses from spelling, inflection and compounds are joined here, and written as a table."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from moses_ext.guessing import Guesses
from moses_ext.guessing.compounds import CompoundSplitter
from moses_ext.guessing.inflection import Inflector
from moses_ext.guessing.spelling import Speller

KNOWN_TRANSLATIONS = 4  # Of each known word.

_LEAST_PROBABILITY = 0.001
_SPELLING_SHARE = 0.4
_INVENTED_SHARE = 0.3  # A guess counts less if one of its words has never been seen.

Probabilities = Mapping[str, Mapping[str, float]]  # By source phrase, and then by target phrase.


class Entry(NamedTuple):
    """An entry is a line of a phrase table."""

    source: str
    target: str
    scores: Sequence[float]
    links: str

    def __str__(self) -> str:
        scores = " ".join(f"{score:.4g}" for score in self.scores)
        return f"{self.source} ||| {self.target} ||| {scores} ||| {self.links}"


class Clues(NamedTuple):
    """These are the clues for translating words of one language into the other."""

    known: Mapping[str, Guesses]  # The best translations of the words that the tables have.
    inflector: Inflector
    speller: Speller | None
    counts: Counter[str]  # Of the words that compounds may be made of.
    vocabulary: Container[str]  # The words that have been seen in the other language.
    patterns: Mapping[str, float]  # How that language joins a modifier {0} and a head {1}.
    name_share: float  # How likely a word is to be a name, which both languages spell alike.
    # The tables know these words so well that no new word is a spelling of one: "vial", "viel".
    familiar: Container[str] = ()


def _joined(*weighted: tuple[float, Guesses]) -> Guesses:
    found: defaultdict[str, float] = defaultdict(float)
    for weight, guesses in weighted:
        for text, probability in guesses:
            found[text] += weight * probability
    scale = max(1.0, sum(found.values()))
    return sorted(((text, p / scale) for text, p in found.items()), key=lambda guess: -guess[1])


def _is_attested(phrase: str, vocabulary: Container[str]) -> bool:
    return all(word in vocabulary for word in phrase.split(" "))


def guess_words(words: Sequence[str], clues: Clues) -> dict[str, Guesses]:
    """Return guesses for some words, leaving out unknown ones that have nothing but a copy."""
    known, inflector = clues.known, clues.inflector
    spellings = clues.speller.guess(words) if clues.speller else {}
    guessed: dict[str, Guesses] = {}

    def translate(word: str) -> Guesses:
        return _joined((1, known.get(word, [])), (1, guessed.get(word, [])))

    splitter = CompoundSplitter(clues.counts, translate, clues.patterns)
    for word in sorted(words, key=len):  # A compound's parts come before it.
        spelled = [guess for guess in spellings.get(word, []) if guess[0] not in clues.familiar]
        guesses = _joined(
            (_SPELLING_SHARE, spelled),
            (clues.name_share, [(word, 1.0)]),
            (1, inflector.guess(word)),
            (1, splitter.guess(word)),
        )
        attested = [guess for guess in guesses if _is_attested(guess[0], clues.vocabulary)]
        guesses = _joined((_INVENTED_SHARE, guesses), (1 - _INVENTED_SHARE, attested))
        if len(guesses) > 1 or word in known:  # A decoder copies an unknown word by itself.
            guessed[word] = [guess for guess in guesses if guess[1] >= _LEAST_PROBABILITY]
    return guessed


def table_entries(confidences: Probabilities, target_counts: Counter[str]) -> Iterator[Entry]:
    """Yield phrase-table entries. Of one source's targets, the frequent ones are more likely."""
    for source, targets in confidences.items():
        evidence = {target: p * max(target_counts[target], 1) for target, p in targets.items()}
        total, source_length = sum(evidence.values()), source.count(" ") + 1
        for target, confidence in targets.items():
            direct = evidence[target] / total
            # The lexical scores are estimates: a confidence for each word that is produced.
            scores = confidence, confidence**source_length, direct, direct * confidence**0.5
            positions = range(target.count(" ") + 1)
            links = " ".join(f"{i}-{j}" for i in range(source_length) for j in positions)
            yield Entry(source, target, scores, links)
