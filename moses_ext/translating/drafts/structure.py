"""An edit keeps the structure of its sentence.

No n-gram model sees that a verb at the end of a clause belongs to one at its start. Left to itself,
the editor would drop that verb, change its mood, or put a noun in its place.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from moses_ext.languages.record import Language


def _only_in(tokens: Sequence[str], others: Sequence[str]) -> list[str]:
    """Return the words of `tokens` that `others` lack, whatever their capitals."""
    rest = Counter(map(str.lower, others))
    found = []
    for token in tokens:
        rest[token.lower()] -= 1
        if rest[token.lower()] < 0 and any(map(str.isalpha, token)):
            found.append(token)
    return found


def _parts(tokens: Sequence[str]) -> list[str]:
    return " ".join(tokens).lower().replace("-", " ").split()


def _binding(words: Sequence[str], language: Language) -> str:
    """Return the letters of the pronouns, auxiliaries, conjunctions and the like."""
    closed = filter(language.is_function_word, map(str.lower, words))
    return "".join(word for word in closed if word not in language.phrase_starts)


def _capitals(words: Sequence[str], forms: Mapping[str, str], language: Language) -> set[bool]:
    """Return whether each content word has a capital inside a sentence, where that is known."""
    content = (word for word in words if not language.is_function_word(word.lower()))
    written = (word if word[0].isupper() else forms.get(word) for word in content)
    return {form[0].isupper() for form in written if form}


def keeps_structure(
    old: Sequence[str],
    new: Sequence[str],
    source: Collection[str],
    forms: Mapping[str, str],
    language: Language,
) -> bool:
    """Return whether nothing just vanishes, binding words stay, and nouns stand for nouns."""
    dropped, added = _only_in(old, new), _only_in(new, old)
    if len(new) < len(old) and not added:
        return False
    if len(new) > len(old) and _parts(old) == _parts(new):
        return False  # A compound would fall apart.
    if dropped and all(word in source and not language.is_function_word(word) for word in dropped):
        return True  # The draft has left these words untranslated.
    if _binding(dropped, language) != _binding(added, language):
        return False
    before, after = (_capitals(words, forms, language) for words in (dropped, added))
    return before == after or not (before and after)
