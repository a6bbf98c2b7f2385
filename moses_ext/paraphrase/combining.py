"""A sentence's changes are combined into paraphrases that differ much and are likely right."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from moses_ext.languages.grammar import STAND_INS, Change, Part, Sentence
from moses_ext.paraphrase.chance import chances
from moses_ext.paraphrase.raw_text import capitalised
from moses_ext.paraphrase.settings import BestSettings

Rated = tuple[float, Change]  # With its chance of being right.
EDITS = "log edits"  # This evidence is log(1 + the number of words that a change edits).

_COMBINED = 8  # This many of the surest changes are combined.
# The first paraphrase is worth its chance, and more if it edits much or people would write it.
_PER_SHARE, _GREATEST_SHARE = 0.95, 0.5
_PER_USUAL, _USUAL_FROM = 1.3, 0.19
_CLAUSE_SIZE = 1.65  # A rebuilt clause brings this many times the new bigrams of a swap.
_PER_REPEAT = 0.05  # Another is worth its chance, less this for each earlier use of its changes.


def chosen(
    sentence: Sentence, rated: Sequence[Rated], count: int, settings: BestSettings
) -> Iterator[tuple[float, list[Change]]]:
    """Yield up to `count` groups of changes with their chances. `rated` has the surest first.

    A group that comes later is given at most the chance of those before it.
    """
    least = settings.min_chance
    lowest = min(least, settings.min_further_chance)
    rated = [each for each in rated if each[0] >= lowest]
    groups = {
        group: value
        for group in _groups([change for _, change in rated], settings.max_swaps)
        if (value := math.prod(rated[number][0] for number in group)) >= lowest
    }
    shares = [math.expm1(change.evidence[EDITS]) / len(sentence.tokens) for _, change in rated]
    likely = chances([change.evidence for _, change in rated], "usual")
    usual = [
        (value - _USUAL_FROM) * (_CLAUSE_SIZE if change.is_of_clause else 1)
        for value, (_, change) in zip(likely, rated, strict=True)
    ]
    worth = {
        group: value
        + _PER_SHARE * min(sum(shares[number] for number in group), _GREATEST_SHARE)
        + _PER_USUAL * sum(usual[number] for number in group)
        for group, value in groups.items()
    }
    score, repeats = 1.0, dict.fromkeys(groups, 0.0)
    for _ in range(count):
        best = max((g for g in worth if groups[g] >= least), key=worth.__getitem__, default=None)
        if best is None:
            return
        score, used, least = min(score, groups[best]), set(best), settings.min_further_chance
        yield score, [rated[number][1] for number in best]
        del repeats[best]
        for group in repeats:
            repeats[group] += len(used.intersection(group)) / len(group)
        worth = {group: groups[group] - _PER_REPEAT * each for group, each in repeats.items()}


def _groups(changes: Sequence[Change], most: int) -> Iterator[tuple[int, ...]]:
    """Yield the number of each change alone, and then those of the sure ones that go together."""
    yield from ((number,) for number in range(len(changes)))
    sure = range(min(len(changes), _COMBINED))
    fitting = {(a, b) for a, b in combinations(sure, 2) if go_together(changes[a], changes[b])}
    for size in range(2, most + 1):
        yield from (g for g in combinations(sure, size) if fitting.issuperset(combinations(g, 2)))


def _span(change: Change) -> tuple[int, int]:
    return min(part.start for part in change.parts), max(part.end for part in change.parts)


def _outer_first(change: Change) -> tuple[bool, int]:
    start, end = _span(change)
    return not change.is_move, start - end


def go_together(one: Change, other: Change) -> bool:
    """Return whether two changes leave each other's words alone, and bring no word twice."""
    outer, inner = sorted((one, other), key=_outer_first)
    if outer.is_move:
        spans = [_span(inner)] if inner.is_move else [part[:2] for part in inner.parts]
        return all(_survives(outer, inner, *span) for span in spans)
    if one.is_of_clause or other.is_of_clause:
        return _are_apart(one, other)
    last_words = [list(each.parts[0].words or ())[-1:] for each in (one, other)]
    return last_words[0] != last_words[1] and _are_apart(one, other)


def _are_apart(one: Change, other: Change) -> bool:
    return all(
        (a.end <= b.start or b.end <= a.start) and a[:2] != b[:2]
        for a in one.parts
        for b in other.parts
    )


def _survives(move: Change, inner: Change, first: int, last: int) -> bool:
    """Return whether a move leaves the place intact that another change has some words for."""
    start, end = _span(move)
    if first == last:  # New words need their neighbours, or else all that their change touches.
        first, last = (first - 1, last + 1) if start < first <= end else (first, last)
        if any(_holds(part, *_span(inner)) for part in move.parts):
            return True
    if last <= start or end <= first:
        return True
    holder = next((part for part in move.parts if _holds(part, first, last)), None)
    if holder is None:
        return False
    if inner.is_move:  # A clause that has changed its conjunction cannot stand everywhere.
        return (first, last) != holder[:2] and all(part.words is None for part in inner.parts)
    # A word that opens a clause is often the only one of its synonyms that can.
    is_moved_alone = (first, last) == holder[:2] and not inner.is_of_clause
    return not is_moved_alone or not {"noun", "finite"}.isdisjoint(inner.evidence)


def _holds(part: Part, start: int, end: int) -> bool:
    return part.words is None and part.start <= start and end <= part.end


def applied(sentence: Sentence, changes: Sequence[Change]) -> list[Part]:
    """Return the parts of the whole sentence after some changes that go together."""
    parts = [Part(0, len(sentence.tokens))]
    for move in sorted((each for each in changes if each.is_move), key=_outer_first):
        parts = _replaced(parts, *_span(move), move.parts)
    swapped = [part for change in changes if not change.is_move for part in change.parts]
    for part in sorted(swapped, key=lambda part: part.end - part.start):  # New words come first.
        parts = _replaced(parts, part.start, part.end, [part])
    cased = []
    for before, part in pairwise([Part(0, 0), *filter(_is_not_empty, parts)]):
        cased += _cased(sentence, part, before.words is None and before.end in sentence.starts)
    return cased


def _replaced(parts: list[Part], start: int, end: int, new: Sequence[Part]) -> list[Part]:
    """Put new parts in the place of some tokens that one part has kept."""
    number, (first, last, _) = next(
        (number, part)
        for number, part in enumerate(parts)
        if part.words is None and part.start <= start and part.start < end <= part.end
    )
    return [*parts[:number], Part(first, start), *new, Part(end, last), *parts[number + 1 :]]


def _is_not_empty(part: Part) -> bool:
    return part.start < part.end if part.words is None else bool(part.words)


def _cased(sentence: Sentence, part: Part, is_initial: bool) -> list[Part]:
    """Give a part a capital if it starts a sentence now, and take it away if it no longer does."""
    start, end, words = part
    first = sentence.inner[start] if words is None else words[0]
    first = capitalised(first) if is_initial and not first.startswith(STAND_INS) else first
    if words is not None:
        return [Part(start, end, [first, *words[1:]])]
    if first == sentence.written[start]:
        return [part]
    return list(filter(_is_not_empty, [Part(start, start + 1, [first]), Part(start + 1, end)]))


def words_of(parts: Sequence[Part], tokens: Sequence[str]) -> list[str]:
    """Return the wording that the parts make of some tokens."""
    return [
        word for start, end, new in parts for word in (tokens[start:end] if new is None else new)
    ]
