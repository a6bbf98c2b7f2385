"""A sentence's changes are combined into paraphrases that differ much and are likely right."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from moses_ext.languages.grammar import Change, Part, Sentence
from moses_ext.paraphrase.chance import chance
from moses_ext.paraphrase.raw_text import capitalised
from moses_ext.paraphrase.settings import BestSettings

Rated = tuple[float, Change]  # With its chance of being right.

_COMBINED = 7  # This many of the surest changes are combined.
_MOVE_SIZE = 2  # A move counts as this many swaps.
_SIZE_POWER = 0.25  # Twice the change is worth a sixth of the chance.
_REPEAT_FACTOR = 0.93  # A paraphrase is worth this much less for each earlier use of its changes.


def chosen(
    rated: Sequence[Rated], count: int, settings: BestSettings
) -> Iterator[tuple[float, list[Change]]]:
    """Yield up to `count` groups of changes with their chances. `rated` has the surest first.

    A group is worth more the surer and the larger it is, and the likelier people are to write its
    changes. One that comes later is given at most the chance of those before it.
    """
    least = settings.least_chance
    rated = [each for each in rated if each[0] >= min(least, settings.min_further_chance)]
    groups: list[tuple[int, ...]] = [(number,) for number in range(len(rated))]
    sure = range(min(len(rated), _COMBINED))
    fitting = {(a, b) for a, b in combinations(sure, 2) if go_together(rated[a][1], rated[b][1])}
    for size in range(2, settings.max_swaps + 1):
        groups += [g for g in combinations(sure, size) if fitting.issuperset(combinations(g, 2))]
    chances = {group: math.prod(rated[number][0] for number in group) for group in groups}
    sizes = [_MOVE_SIZE if change.is_move else 1 for _, change in rated]
    usual = [chance(change.evidence, "usual") for _, change in rated]
    worth = {
        group: value
        * sum(sizes[number] for number in group) ** _SIZE_POWER
        * (sum(usual[number] for number in group) / len(group))
        for group, value in chances.items()
    }
    score = 1.0
    for _ in range(count):
        best = max((g for g in worth if chances[g] >= least), key=worth.__getitem__, default=None)
        if best is None:
            return
        score, used, least = min(score, chances[best]), set(best), settings.min_further_chance
        yield score, [rated[number][1] for number in best]
        worth = {
            group: value * _REPEAT_FACTOR ** (len(used.intersection(group)) / len(group))
            for group, value in worth.items()
            if group != best and chances[group] >= least
        }


def _span(change: Change) -> tuple[int, int]:
    return min(part.start for part in change.parts), max(part.end for part in change.parts)


def _outer_first(change: Change) -> tuple[bool, int]:
    start, end = _span(change)
    return not change.is_move, start - end


def go_together(one: Change, other: Change) -> bool:
    """Return whether two changes leave each other's words, and their neighbours, alone."""
    outer, inner = sorted((one, other), key=_outer_first)
    if not outer.is_move:
        if list(one.parts[0].words or ())[-1:] == list(other.parts[0].words or ())[-1:]:
            return False
        return all(a.end < b.start or b.end < a.start for a in one.parts for b in other.parts)
    (start, end), (first, last) = _span(outer), _span(inner)
    if last <= start or end <= first:
        return True
    for part in outer.parts:
        if part.words is None and part.start <= first and last <= part.end:
            # A word that opens a clause is often the only one of its synonyms that can.
            is_moved_alone = (first, last) == (part.start, part.end)
            return not is_moved_alone or not {"noun", "finite"}.isdisjoint(inner.evidence)
    return False


def applied(sentence: Sentence, changes: Sequence[Change]) -> list[Part]:
    """Return the parts of the whole sentence after some changes that go together."""
    parts = [Part(0, len(sentence.tokens))]
    for change in sorted(changes, key=_outer_first):
        if change.is_move:
            parts = _replaced(parts, *_span(change), change.parts)
        else:
            for part in change.parts:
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
    first = capitalised(first) if is_initial else first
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
