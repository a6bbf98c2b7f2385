"""A noun phrase takes another case when a rule gives it another role in its clause."""

import re
from typing import NamedTuple

from moses_ext.languages.german.inflection import Inflection
from moses_ext.languages.german.noun_phrases import DATIVE, GENDERS, NounPhrase
from moses_ext.languages.grammar import Part, Sentence

_LEADING = re.compile(r"D?(?:R?A)*#?(?=N[NQ#]*+(?![KL,]D?A*N))")
_SAME_IN_THE_DATIVE = ("n", "s", "a", "i")


class Declined(NamedTuple):
    """These parts replace a phrase up to some token. The rest of it stays as it is."""

    parts: list[Part]
    is_plural: bool
    start: int

    def until(self, end: int) -> list[Part]:
        """Return the parts of the whole phrase, given its end."""
        return [*self.parts, Part(self.parts[-1].end if self.parts else self.start, end)]


def declined(
    sentence: Sentence,
    start: int,
    cases: tuple[int, int],
    inflection: Inflection,
    is_plural: bool | None = None,
) -> Declined | None:
    """Put the phrase that starts here from one case into another, or return None if in doubt.

    An article that stays the same is replaced too, so that no swap declines it in the old case.
    """
    found = _LEADING.match(sentence.tags, start)
    if found is None:
        return None
    at, (old_case, new_case) = found.end(), cases
    declinable = [n for n in range(start, at) if sentence.tags[n] in "DA"]
    old = tuple(sentence.lower[n] for n in declinable)
    determiner = old[0] if found[0].startswith("D") else ""
    phrase = NounPhrase(start, "", determiner, old[1:] if determiner else old, False)
    head = inflection.head(sentence.tokens[at])
    genders = {g for g in (*GENDERS, "plural") if not old or phrase.declined(g, old_case) == old}
    if is_plural is not None:
        genders = genders & {"plural"} if is_plural else genders - {"plural"}
    genders &= inflection.genders(head) or genders
    wordings = {(phrase.declined(g, new_case), g == "plural") for g in genders}
    is_weak = (
        inflection.is_weak_noun(head)
        or inflection.is_oblique(head)
        or head.endswith(("e", "namen"))
    )
    if len(wordings) != 1 or (is_weak and genders == {"masculine"}):
        return None
    new, is_plural = wordings.pop()
    words = list(sentence.inner[start:at])
    for number, word in zip(declinable, new, strict=True):
        is_polite = sentence.inner[number].startswith("Ihr")
        words[number - start] = word.capitalize() if is_polite else word
    if is_plural and new_case == DATIVE:
        if not sentence.lower[at].isalpha():
            return None
        words.append(sentence.inner[at] + ("" if head.endswith(_SAME_IN_THE_DATIVE) else "n"))
    return Declined([Part(start, start + len(words), words)] if words else [], is_plural, start)
