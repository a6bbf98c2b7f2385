"""An option says what may replace a stretch of a draft. Those that could do harm are refused.

An option is cut down to the words that change, so that all its sources speak for one entry.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from moses_ext.languages.record import Language
from moses_ext.translating.drafts.agreement import ending_of, inflected_like
from moses_ext.translating.drafts.clues import Clues
from moses_ext.translating.drafts.fixed import is_weighty
from moses_ext.translating.drafts.pivots import PivotTable
from moses_ext.translating.drafts.structure import keeps_structure
from moses_ext.translating.drafts.words import SHORT_WORD, Word

LEAST_LIKENESS = 0.78  # Of a slip and the word that was meant.

_LONGEST_STRETCH = 12
_STEM_LENGTH = 4
_LEAST_LENGTH = 0.5  # Of the long words that go and those that come, each against the other.


@dataclass
class Evidence:
    """These are the log scores of an option in the editor's table. Keeping a word has all at 0."""

    edit: float = 1.0
    # Through the source's own phrase. Scores are those of the table, less the draft's wording's.
    pivoted: float = 0.0
    total: float = 0.0
    direct: float = 0.0
    inverse: float = 0.0
    lexical: float = 0.0
    unknown_wording: float = 0.0  # The table lacks the draft's wording for that phrase.
    source_length: float = 0.0
    pivots: float = 0.0  # It grows with the number of source phrases that lead here.
    # The other sources, each with a sign that it has the option, and its score.
    drafted: float = 0.0
    draft_score: float = 0.0
    learned: float = 0.0
    learned_score: float = 0.0
    synonym: float = 0.0
    synonym_score: float = 0.0
    remembered: float = 0.0
    remembered_score: float = 0.0
    respelled: float = 0.0
    # What the option changes.
    only_endings: float = 0.0
    only_short_words: float = 0.0
    words_dropped: float = 0.0
    content_lost: float = 0.0  # The number of long words by which the new text falls short.
    invented_dropped: float = 0.0  # Words that no text has.
    foreign_dropped: float = 0.0  # Words that the domain's text lacks.
    foreign_added: float = 0.0
    rarity_added: float = 0.0  # How rare the new words are in the domain's text.
    unexplained: float = 0.0  # New words that the table has for no source word.
    likeness: float = 0.0  # Of the letters that go and those that come.
    other_ending: float = 0.0
    copies_dropped: float = 0.0  # Words of the source that the engine did not translate.

    @property
    def is_doubtful(self) -> bool:
        """Whether it leads away from the domain, or too little shows that it means the same.

        The engine's next guess or a lexicon's synonym is safe only in the place of a strange word.
        """
        if self.pivoted or self.learned or self.remembered or self.respelled:
            return self.foreign_added > self.foreign_dropped
        if self.foreign_added:
            return True
        is_same_word = self.only_short_words or self.likeness >= LEAST_LIKENESS
        if is_same_word or not (self.drafted or self.synonym):
            return False
        return bool(self.unexplained) or not self.foreign_dropped


SCORE_NAMES = tuple(field.name for field in fields(Evidence))


class Option(NamedTuple):
    """An option replaces the draft's words from `begin` up to `end`."""

    begin: int
    end: int
    tokens: tuple[str, ...]


class Knowledge(NamedTuple):
    """This is all that the editor knows, besides its language models."""

    table: PivotTable
    clues: Clues
    language: Language


def keeps_content(old: Sequence[str], new: Sequence[str], clues: Clues) -> bool:
    """Return whether new tokens neither lose nor add a content word, a part of one, or a prefix."""

    def content(tokens: Sequence[str], others: Sequence[str]) -> list[str]:
        own = (token for token in tokens if token not in others)
        return [t for t in own if len(t) > SHORT_WORD or clues.forms.get(t, t).istitle()]

    dropped, added = content(old, new), content(new, old)
    shorter, longer = sorted(map("".join, (dropped, added)), key=len)
    part, whole = shorter.lower(), longer.lower()
    has_fewer_parts = part[:-1] in whole and len(whole) - len(part) > SHORT_WORD
    has_other_prefix = part != whole and whole.endswith(part)
    # The domain's own term may be far longer than the word that an engine has made up.
    is_term = dropped == [shorter] and added == [longer] and shorter not in clues.domain_words
    is_as_long = len(shorter) >= _LEAST_LENGTH * len(longer)
    return (is_as_long or is_term) and not (has_fewer_parts or has_other_prefix)


class Options:
    """These are the options of one linked draft, with the evidence for each."""

    def __init__(self, knowledge: Knowledge, source: Sequence[str], words: Sequence[Word]) -> None:
        self.source, self.words = source, words
        self.tokens = tuple(word.token for word in words)
        self.translations = {each for word in source for each in knowledge.table.translations(word)}
        self.found: dict[Option, Evidence] = {}
        self._clues, self._language = knowledge.clues, knowledge.language
        self._refused: set[Option] = set()

    def add(
        self, begin: int, end: int, new: Sequence[str], is_exact: bool = False
    ) -> Evidence | None:
        """Return the evidence of an option, which is added if need be. None refuses the option.

        Unless it `is_exact`, a single word is inflected as the one that it replaces.
        """
        tokens, new = self.tokens, tuple(new)
        if new in (tokens[begin:end], tuple(map(str.lower, tokens[begin:end]))):
            return None
        while len(new) > 1 and end - begin > 1 and new[0] == tokens[begin]:
            begin, new = begin + 1, new[1:]
        while len(new) > 1 and end - begin > 1 and new[-1] == tokens[end - 1]:
            end, new = end - 1, new[:-1]
        if end - begin == len(new) == 1 and not is_exact:
            form = self._inflected(begin, new[0])
            if form is None or form == tokens[begin]:
                return None
            new = (form,)
        option = Option(begin, end, new)
        if option not in self.found and option not in self._refused:
            old = tokens[begin:end]
            if len(old) <= _LONGEST_STRETCH and self._is_harmless(option):
                self.found[option] = self._changes(old, new)
            else:
                self._refused.add(option)
        return self.found.get(option)

    def _inflected(self, place: int, new: str) -> str | None:
        word = self.words[place]
        is_foreign = word.token in self.source
        if is_foreign or min(len(word.token), len(new)) <= SHORT_WORD:
            return new
        form = inflected_like(word.token, new, self._clues.domain_words, self._language)
        if word.text.islower():
            return form
        # A noun's ending says little, but a slip in its stem is no reason to change its number.
        is_slip = Levenshtein.normalized_similarity(word.token, new) >= LEAST_LIKENESS
        return form if is_slip and form and word.token != form else new

    def _is_harmless(self, option: Option) -> bool:
        old, new = self.tokens[option.begin : option.end], option.tokens
        return (
            self._keeps_fixed_words(option)
            and keeps_content(old, new, self._clues)
            and keeps_structure(old, new, self.source, self._clues.forms, self._language)
        )

    def _keeps_fixed_words(self, option: Option) -> bool:
        fixed = [word.token for word in self.words[option.begin : option.end] if word.is_fixed]
        return fixed == [t for t in option.tokens if t in fixed or is_weighty(t, self._language)]

    def _changes(self, old: Sequence[str], new: Sequence[str]) -> Evidence:
        clues, language = self._clues, self._language
        dropped = [token for token in old if token not in new]
        added = [token for token in new if token not in old]
        old_stems, new_stems = ([token[:_STEM_LENGTH] for token in side] for side in (old, new))
        long_dropped, long_added = (
            sum(len(token) > SHORT_WORD for token in side) for side in (dropped, added)
        )
        return Evidence(
            only_endings=float(old_stems == new_stems),
            only_short_words=float(long_dropped == long_added == 0),
            words_dropped=len(dropped),
            content_lost=max(0, long_dropped - long_added),
            invented_dropped=sum(token not in clues.vocabulary for token in dropped),
            foreign_dropped=sum(token not in clues.domain_words for token in dropped),
            foreign_added=sum(token not in clues.domain_words for token in added),
            rarity_added=sum(1 / (1 + math.log1p(clues.domain_words.get(t, 0))) for t in added),
            unexplained=sum(len(t) > SHORT_WORD and t not in self.translations for t in added),
            likeness=Levenshtein.normalized_similarity("".join(dropped), "".join(added)),
            other_ending=float(ending_of(old[-1], language) != ending_of(new[-1], language)),
            copies_dropped=sum(token in self.source and token.isalpha() for token in dropped),
        )
