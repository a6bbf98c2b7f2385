"""The editor's options come from the system's table, further drafts, lexica and domain text."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from moses_ext.translating.drafts import OPTION_SOURCES
from moses_ext.translating.drafts.agreement import differ_in_ending
from moses_ext.translating.drafts.clues import LONGEST_LISTED, Replacements
from moses_ext.translating.drafts.matches import CloseMatches
from moses_ext.translating.drafts.options import (
    LEAST_LIKENESS,
    Evidence,
    Knowledge,
    Option,
    Options,
)
from moses_ext.translating.drafts.pivots import Entry
from moses_ext.translating.drafts.words import SHORT_WORD, Word

_LONGEST_SOURCE = 7
_PIVOTS = 8  # For each source phrase.
_WORST_PIVOT = -3.0  # A translation this much worse than the draft's wording is no option.
_UNKNOWN_WORDING = -6.0  # The scores of a wording that the table lacks, against those of its best.
_MOST_DIFFERENCE = 8.0
_SHORTEST_MISSPELLED, _SPELLINGS = 6, 3
_LIKE_LETTERS = str.maketrans("kzyäöé", "ccieee", "h-")
_AGREEING_WORDS = 3  # So many words before a new noun may have to follow it.


class OtherDraft(NamedTuple):
    """This is a further draft, with its score less that of the first."""

    tokens: Sequence[str]
    score: float


class OptionFinder:
    """A finder leaves out the sources named in `without`. `pairs` are the tokenised memory."""

    def __init__(
        self, knowledge: Knowledge, pairs: Mapping[str, str], without: Collection[str]
    ) -> None:
        self.knowledge, self._matches, self._without = knowledge, CloseMatches(pairs), without
        self._spelled = sorted(w for w in knowledge.clues.domain_words if len(w) > SHORT_WORD)
        self._similar_words = lru_cache(10_000)(self._most_similar)

    def options(
        self, source: Sequence[str], words: Sequence[Word], others: Sequence[OtherDraft]
    ) -> dict[Option, Evidence]:
        """Return the options for a linked draft of the source's tokens."""
        options, clues = Options(self.knowledge, source, words), self.knowledge.clues
        adders = {
            "pivoting": lambda: self._add_pivots(options),
            "other-drafts": lambda: _add_drafts(options, others),
            "close-matches": lambda: self._add_match(options),
            "learned-table": lambda: _add_listed(options, clues.learned, "learned"),
            "lexica": lambda: _add_listed(options, clues.synonyms, "synonym"),
            "spelling": lambda: self._add_spellings(options),
            "inflection": lambda: self._add_inflections(options),
        }
        for name in OPTION_SOURCES:
            if name not in self._without:
                adders[name]()
        return {key: each for key, each in options.found.items() if not each.is_doubtful}

    def _add_pivots(self, options: Options) -> None:
        """Add the table's other translations of each source phrase."""
        for first, after, begin, end in _stretches(options.source, options.words):
            entries = self.knowledge.table.translations(" ".join(options.source[first:after]))
            if not entries:
                continue
            known = entries.get(" ".join(options.tokens[begin:end]))
            old = known or Entry(
                *(score + _UNKNOWN_WORDING for score in next(iter(entries.values())))
            )
            for target, new in islice(entries.items(), _PIVOTS):
                if new.total - old.total < _WORST_PIVOT:
                    break
                if evidence := options.add(begin, end, target.split(" ")):
                    _note_pivot(evidence, old, new, known is None, after - first)

    def _add_match(self, options: Options) -> None:
        """Add the wording of a close match, where both sources say the same."""
        match = self._matches.best(options.source)
        if match is None:
            return
        links = self.knowledge.table.links(match.source, match.target)
        foreign = {j for i, j in links if i not in match.shared.values()}
        for begin, end, first, last in _differences(options.tokens, match.target, joined=3):
            sources = {n for word in options.words[begin:end] for n in word.sources}
            is_shared = sources <= match.shared.keys() and foreign.isdisjoint(range(first, last))
            if is_shared and (evidence := options.add(begin, end, match.target[first:last], True)):
                evidence.remembered, evidence.remembered_score = 1.0, 10 * math.log(match.likeness)

    def _most_similar(self, token: str) -> list[str]:
        scorer = Levenshtein.normalized_similarity
        found = process.extract(
            token, self._spelled, scorer=scorer, score_cutoff=LEAST_LIKENESS, limit=_SPELLINGS
        )
        return [word for word, _, _ in found]

    def _add_spellings(self, options: Options) -> None:
        """Add the domain's spelling of the words that no text has."""
        for place, token in enumerate(options.tokens):
            if len(token) < _SHORTEST_MISSPELLED or token in self.knowledge.clues.vocabulary:
                continue
            for word in self._similar_words(token):
                if differ_in_ending(token, word, self.knowledge.language):
                    continue  # No text has all forms of a word.
                is_same = word in options.translations or _is_respelling(
                    token, word, options.source
                )
                if is_same and (evidence := options.add(place, place + 1, [word])):
                    evidence.respelled = 1.0

    def _add_inflections(self, options: Options) -> None:
        """Let the words before a noun that may change take other endings, to agree with it."""
        _, clues, language = self.knowledge
        nouns = {n for n, word in enumerate(options.words) if word.is_new}
        for option, evidence in options.found.items():
            if not (evidence.only_endings or evidence.only_short_words or evidence.drafted):
                nouns.add(option.begin)
        before = {noun - distance for noun in nouns for distance in range(1, _AGREEING_WORDS + 1)}
        for place in sorted(n for n in before if n >= 0):
            word = options.words[place]
            if word.text.islower() or place == 0:
                for form in map(str.split, language.agreeing_forms(word.token)):
                    if all(part in clues.domain_words for part in form):
                        options.add(place, place + 1, form, is_exact=True)


def _clipped(difference: float) -> float:
    return max(-_MOST_DIFFERENCE, min(_MOST_DIFFERENCE, difference))


def _stretches(source: Sequence[str], words: Sequence[Word]) -> Iterator[tuple[int, int, int, int]]:
    """Yield the begin and end of each source phrase, and of a stretch that translates it."""
    linked: list[list[int]] = [[] for _ in source]
    for place, word in enumerate(words):
        for origin in word.sources:
            linked[origin].append(place)
    for first in range(len(source)):
        places: list[int] = []
        for last in range(first, min(len(source), first + _LONGEST_SOURCE)):
            places += linked[last]
            if not places:
                continue
            begin, end = min(places), max(places) + 1
            if all(first <= n <= last for word in words[begin:end] for n in word.sources):
                yield first, last + 1, begin, end
                # An unlinked neighbour, mostly an article, may belong to the stretch.
                if begin > 0 and not words[begin - 1].sources:
                    yield first, last + 1, begin - 1, end
                if end < len(words) and not words[end].sources:
                    yield first, last + 1, begin, end + 1


def _note_pivot(evidence: Evidence, old: Entry, new: Entry, is_unknown: bool, length: int) -> None:
    """Note one more source phrase that leads to an option. The best one gives the scores."""
    total = _clipped(new.total - old.total)
    is_better = (not is_unknown, total) > (not evidence.unknown_wording, evidence.total)
    if is_better or not evidence.pivoted:
        evidence.total, evidence.unknown_wording = total, float(is_unknown)
        # If the table lacks the draft's wording, only the translation's own scores are known.
        gain = new if is_unknown else Entry(*(a - b for a, b in zip(new, old, strict=True)))
        evidence.direct, evidence.inverse = _clipped(gain.direct), _clipped(gain.inverse)
        evidence.lexical = _clipped((gain.direct_lexical + gain.inverse_lexical) / 2)
    evidence.pivots = math.log(math.exp(evidence.pivots) + 1) if evidence.pivoted else 0.0
    evidence.source_length = max(evidence.source_length, math.log(length))
    evidence.pivoted = 1.0


def _differences(
    draft: Sequence[str], other: Sequence[str], joined: int | None
) -> Iterator[tuple[int, int, int, int]]:
    """Yield the begin and end of stretches that differ, in the draft and in the other wording.

    A moved word makes two differences, which are right only together. So up to `joined` of them
    make one stretch, or with None, all of them do.
    """
    matcher = SequenceMatcher(None, draft, other, autojunk=False)
    found = [each[1:] for each in matcher.get_opcodes() if each[0] != "equal"]
    if joined is None:
        pairs = list(zip(found[:1], found[-1:], strict=True))
    else:
        pairs = [(one, last) for n, one in enumerate(found) for last in found[n : n + joined]]
    for (begin, _, first, _), (_, end, _, last) in pairs:
        if begin < end and first < last:
            yield begin, end, first, last
        elif begin > 0:  # A table has no empty side, so a neighbour is taken in.
            yield begin - 1, end, first - 1, last
        elif last < len(other):
            yield begin, end + 1, first, last + 1


def _add_drafts(options: Options, others: Sequence[OtherDraft]) -> None:
    """Add the stretch where each further draft differs. So the drafts form a lattice."""
    for tokens, score in others:
        for begin, end, first, last in _differences(options.tokens, tokens, joined=None):
            evidence = options.add(begin, end, tokens[first:last], is_exact=True)
            if evidence and not evidence.drafted:
                evidence.drafted, evidence.draft_score = 1.0, _clipped(score)


def _add_listed(options: Options, replacements: Replacements, name: str) -> None:
    """Add the replacements of a learned table or a lexicon, whose scores have this name."""
    tokens = options.tokens
    for begin in range(len(tokens)):
        for end in range(begin + 1, min(len(tokens), begin + LONGEST_LISTED) + 1):
            for target, score in replacements.get(" ".join(tokens[begin:end]), ()):
                evidence = options.add(begin, end, target.split(" "))
                if evidence and not getattr(evidence, name):
                    setattr(evidence, name, 1.0)
                    setattr(evidence, f"{name}_score", _clipped(score))


def _sound(word: str) -> str:
    """Return a word without the differences that spellings of Latin and Greek words often have."""
    word = word.replace("ph", "f").translate(_LIKE_LETTERS)
    return re.sub(r"(.)\1+|[ao](e)|e$", r"\1\2", word)


def _is_respelling(old: str, new: str, source: Sequence[str]) -> bool:
    """Return whether a similar word is the same one: it sounds alike, or more like the source."""
    old_likeness, new_likeness = (
        max(Levenshtein.normalized_similarity(_sound(word), _sound(each)) for each in source)
        for word in (old, new)
    )
    return _sound(old) == _sound(new) or new_likeness > max(old_likeness, LEAST_LIKENESS)
