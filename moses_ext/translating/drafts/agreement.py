"""A new word must agree with its neighbours. The domain's text shows where a noun may stand."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

from moses_ext.languages.record import Language

Cues = Mapping[str, Sequence[str]]  # For each word, the determiners and endings seen before it.

_MOST_ADJECTIVES = 2
_SHORTEST_STEM = 3
_HEAD_LENGTH = 5  # Two nouns that end in so many equal letters have one gender.


def ending_of(word: str, language: Language) -> str:
    """Return the ending by which an adjective would agree, or nothing."""
    endings = (each for each in language.agreeing_endings if word[_SHORTEST_STEM:].endswith(each))
    return max(endings, key=len, default="")


def differ_in_ending(one: str, other: str, language: Language) -> bool:
    """Return whether two words may be forms of one stem."""
    stems = ({word, *map(word.removesuffix, language.endings)} for word in (one, other))
    return bool(set.intersection(*stems))


def _cue(tokens: Sequence[str], place: int, language: Language) -> str | None:
    """Return the determiner of the noun at a place, or else the ending of its adjective."""
    ending = None
    for token in map(str.lower, reversed(tokens[max(0, place - _MOST_ADJECTIVES - 1) : place])):
        if token in language.determiners:
            return token
        if not ending_of(token, language):
            break
        ending = ending or f"-{ending_of(token, language)}"
    return ending


def cues_in(lines: Iterable[str], language: Language) -> Cues:
    """Return the cues of all words of a tokenised text."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    for tokens in map(str.split, lines):
        for place, token in enumerate(tokens):
            if cue := _cue(tokens, place, language):
                found[token].add(cue)
    return {token: sorted(cues) for token, cues in found.items()}


def noun_fits(
    tokens: Sequence[str], place: int, replaced: Sequence[str], cues: Cues, language: Language
) -> bool:
    """Return whether a new noun suits the words before it. It took the place of `replaced`."""
    noun, cue = tokens[place], _cue(tokens, place, language)
    has_same_head = any(noun[-_HEAD_LENGTH:] == old[-_HEAD_LENGTH:] for old in replaced[-1:])
    return cue is None or cue in cues.get(noun, ()) or (has_same_head and len(replaced) == 1)


def inflected_like(
    old: str, new: str, vocabulary: Container[str], language: Language
) -> str | None:
    """Return the new word with the old one's ending, if there is such a form."""
    form = new.removesuffix(ending_of(new, language)) + ending_of(old, language)
    return form if form == new or form in vocabulary else None
